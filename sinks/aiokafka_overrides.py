"""Every use of a private aiokafka name. Importing this module mends aiokafka for the whole process."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Iterator
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import (
    CorruptRecordException,
    IllegalGenerationError,
    KafkaError,
    ProducerClosed,
    RebalanceInProgressError,
    UnknownMemberIdError,
)
from aiokafka.producer import sender
from aiokafka.producer.transaction_manager import TransactionManager
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy
from aiokafka.structs import OffsetAndMetadata

Generation = tuple[int, str]

_stop_producer, _stop_consumer = AIOKafkaProducer.stop, AIOKafkaConsumer.stop
_unpack_records, _consumer_record = PartitionRecords._unpack_records, PartitionRecords._consumer_record


def contains_abort_marker(self: PartitionRecords, batch: Any) -> bool:
    """Compaction can leave a control batch with no record in it, on which aiokafka raises."""
    marker = next(batch, None)
    return marker is not None and bool(ControlRecord.parse(marker.key) == ABORT_MARKER)


class Fetched:
    """A partition's part of a fetch response, which keeps its bytes for a second reading."""

    def __init__(self, data: bytes) -> None:
        self.data, records = data, MemoryRecords(data)
        self.has_next, self.next_batch, self.size_in_bytes = records.has_next, records.next_batch, records.size_in_bytes


class _Forgiving(bytearray):
    """Its slices decode to text whatever they hold."""

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _Forgiving(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _ForgivingRecords(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        batch = _DefaultRecordBatchPy(self._next_slice)
        self._cache_next()
        if not batch.validate_crc():
            raise CorruptRecordException("Invalid CRC")
        batch._maybe_uncompress()
        batch._buffer = _Forgiving(batch._buffer)
        return batch


def unpack_records(self: PartitionRecords) -> Iterator[ConsumerRecord]:
    """Brokers take a header whose name is not UTF-8. aiokafka raises on it, and nothing after it could be read."""
    aborted = list(self._aborted_transactions)
    try:
        yield from _unpack_records(self)
    except UnicodeDecodeError:
        unread = self.next_fetch_offset
        self._records, self._check_crcs = _ForgivingRecords(self._records.data), False
        self._aborted_transactions, self._aborted_producers = aborted, set()
        yield from (record for record in _unpack_records(self) if record.offset >= unread)


def as_parsed(value: bytes) -> bytes:
    """As a consumer's `value_deserializer`: gives the parser's own records, which lack the topic and the partition.
    Copying each into a ConsumerRecord would take four times as long as parsing it."""
    return value


def consumer_record(self: PartitionRecords, tp: TopicPartition, record: Any) -> Any:
    return record if self._value_deserializer is as_parsed else _consumer_record(self, tp, record)


def fetch_only_when_drained(consumer: AIOKafkaConsumer) -> None:
    """For a started consumer that takes all that is fetched. When records of one partition have waited for 0.1 s,
    aiokafka begins a long poll for the quiet ones, and the busy one's next fetch has to wait for that."""
    consumer._fetcher._prefetch_backoff = 3600


def increment_sequence_number(self: TransactionManager, tp: TopicPartition, increment: int) -> None:
    """Kafka's sequence numbers wrap to 0. aiokafka's go negative, and the broker refuses them."""
    self._sequence_numbers[tp] = (self._sequence_numbers[tp] + increment) % 2**31


async def stop_producer(self: AIOKafkaProducer) -> None:
    """A stop that is given up on ends the producer's tasks, which would go on sending when the broker is back."""
    try:
        await _stop_producer(self)
    except asyncio.CancelledError:
        for task in asyncio.all_tasks():
            frame = getattr(task.get_coro(), "cr_frame", None)
            if frame and frame.f_locals.get("self") is self._sender:
                task.cancel()
        self._message_accumulator.fail_all(ProducerClosed())
        await self.client.close()
        raise


async def stop_consumer(self: AIOKafkaConsumer) -> None:
    """While a broker is down, aiokafka's stop cancels a fetch and lets that cancellation out as if it were the
    caller's own, which would end the caller without a word. It also leaves the connections open."""
    try:
        await _stop_consumer(self)
    except asyncio.CancelledError:
        if self._fetcher:
            for task in self._fetcher._fetch_task, *self._fetcher._pending_tasks:
                task.cancel()
        await self._client.close()
        if (caller := asyncio.current_task()) and caller.cancelling():
            raise


def generation_of(consumer: AIOKafkaConsumer) -> Generation:
    return consumer._coordinator.generation, consumer._coordinator.member_id


async def commit_in(consumer: AIOKafkaConsumer, generation: Generation | None, ends: dict[TopicPartition, int]) -> bool:
    """Commits only as a member of that generation of the group. `consumer.commit` retries in whatever generation has
    come since, and once expelled it commits as an outsider, which an empty group allows."""
    offsets = {partition: OffsetAndMetadata(offset, "") for partition, offset in ends.items()}
    while True:
        await consumer._coordinator.ensure_coordinator_known()
        if generation_of(consumer) != generation:
            return False
        try:
            await consumer._coordinator._do_commit_offsets(None, offsets)
        except (IllegalGenerationError, RebalanceInProgressError, UnknownMemberIdError):
            return False
        except KafkaError as error:
            if not error.retriable:
                raise
            await asyncio.sleep(0.2)
        else:
            return True


async def wait_for(fut: Awaitable[Any], timeout: float | None) -> Any:
    """Before Python 3.12, asyncio.wait_for loses a cancellation that comes with the result. Our clients call it."""
    async with asyncio.timeout(timeout):
        return await fut


def is_news(record: logging.LogRecord) -> bool:
    """A failed producer puts its error in many futures. One is awaited, and asyncio would log each of the others."""
    return not (record.exc_info and isinstance(record.exc_info[1], KafkaError) and "never retrieved" in str(record.msg))


if sys.version_info < (3, 12):
    asyncio.wait_for = wait_for  # type: ignore[assignment]
logging.getLogger("asyncio").addFilter(is_news)
fetcher.MemoryRecords = Fetched
PartitionRecords._unpack_records = unpack_records
PartitionRecords._consumer_record = consumer_record
PartitionRecords.__iter__ = lambda self: self._records_iterator  # Saves a call for each record.
PartitionRecords._contains_abort_marker = contains_abort_marker
TransactionManager.increment_sequence_number = increment_sequence_number
AIOKafkaProducer.stop = stop_producer
AIOKafkaConsumer.stop = stop_consumer

# How long to wait when the last transaction's markers are still being written. That takes about a millisecond, and
# aiokafka waits 20. Every other retry keeps its long back-off, so an outage does not spin.
sender.BACKOFF_OVERRIDE = 0.001
