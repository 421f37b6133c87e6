"""The implementation of `./run`."""
