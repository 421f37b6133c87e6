"""The core beside other ML-DSA libraries. bench/README.md gives the method."""
