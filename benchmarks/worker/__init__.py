"""One worker beside its peers, at scale, and under other inputs: `make bench`."""
