"""Benchmarks. Each folder with a main.py is one that `./run bench` can run."""
