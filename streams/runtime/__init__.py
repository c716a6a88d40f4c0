"""Runs any domain on Faust, with one Kafka transaction per batch and partition."""
