"""Which partition owns a key."""

from murmurhash2 import murmurhash2

_KAFKA_SEED = 0x9747B28C


def partition_of(key: bytes, partitions: int) -> int:
    """The choice of Kafka's Java producer."""
    hashed: int = murmurhash2(key, _KAFKA_SEED)
    return (hashed & 0x7FFFFFFF) % partitions
