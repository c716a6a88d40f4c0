"""Every use of a private aiokafka name. Importing this module mends aiokafka for the whole process."""

import asyncio
import logging
import sys
from collections.abc import Awaitable
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import (
    IllegalGenerationError,
    KafkaError,
    ProducerClosed,
    RebalanceInProgressError,
    UnknownMemberIdError,
)
from aiokafka.producer import sender
from aiokafka.producer.transaction_manager import TransactionManager
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.structs import OffsetAndMetadata

Generation = tuple[int, str]

_stop_producer, _stop_consumer = AIOKafkaProducer.stop, AIOKafkaConsumer.stop


def contains_abort_marker(self: PartitionRecords, batch: Any) -> bool:
    """Compaction can leave a control batch with no record in it, on which aiokafka raises."""
    marker = next(batch, None)
    return marker is not None and bool(ControlRecord.parse(marker.key) == ABORT_MARKER)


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
PartitionRecords._contains_abort_marker = contains_abort_marker
TransactionManager.increment_sequence_number = increment_sequence_number
AIOKafkaProducer.stop = stop_producer
AIOKafkaConsumer.stop = stop_consumer

# How long to wait when the last transaction's markers are still being written. That takes about a millisecond, and
# aiokafka waits 20. Every other retry keeps its long back-off, so an outage does not spin.
sender.BACKOFF_OVERRIDE = 0.001
