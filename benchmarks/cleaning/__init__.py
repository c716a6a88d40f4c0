"""Benchmarks of cleaning: `make bench-cleaning`."""
