"""The daemon under load, over mutual TLS. bench/README.md gives the method."""
