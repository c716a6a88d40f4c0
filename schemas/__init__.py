"""What Taskyard reads and writes: records, stored rows, topics and settings."""
