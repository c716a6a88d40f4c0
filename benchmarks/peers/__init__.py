"""What a user would pick instead. Each runs as its own process, and reads the same TASKYARD_* settings."""
