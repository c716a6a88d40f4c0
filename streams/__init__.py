"""The rules, the runtime that applies them, and the ways in: HTTP, console and command line."""
