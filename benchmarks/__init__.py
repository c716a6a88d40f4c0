"""Benchmarks. They use the tests' real servers."""
