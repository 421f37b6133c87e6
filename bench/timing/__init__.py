"""A timing test of the kernels that handle secrets. bench/README.md gives the method."""
