"""The rules of cleaning orders. They do no I/O and read no clock."""
