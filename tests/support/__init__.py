"""What the fixtures are made of, and helpers for tests."""
