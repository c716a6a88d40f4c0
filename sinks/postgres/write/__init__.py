"""Kafka records into rows. Writing a record again changes nothing."""
