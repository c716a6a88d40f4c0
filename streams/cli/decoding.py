"""A Kafka record of any of our topics, as something to show."""

from typing import Any

import msgspec
from aiokafka import ConsumerRecord

from schemas import topics
from schemas.cleaning.rows import CleaningRow, OrderEntry
from schemas.codec import Codec
from schemas.fields import iso
from schemas.record import BadRecord
from schemas.stored import HistoryBatch
from schemas.transport.rows import TransportEntry, TransportRow
from streams.runtime.calls import Answer, Lookup
from streams.runtime.changelog import BARRIER_KEY, CHECKPOINT_KEY, Checkpoint

_unpack = msgspec.msgpack.Decoder(TransportRow | TransportEntry | CleaningRow | OrderEntry).decode


def _shown(value: Any) -> Any:
    """Stored structs are arrays; this names their fields. Bytes become text, with escapes where they are not UTF-8."""
    match value:
        case msgspec.Raw():
            stored = _unpack(value)
            return {"type": type(stored).__name__} | _shown(stored)
        case msgspec.Struct():
            return _shown(msgspec.structs.asdict(value))
        case dict():
            return {name: _shown(part) for name, part in value.items()}
        case list() | tuple():
            return [_shown(part) for part in value]
        case bytes():
            return value.decode(errors="backslashreplace")
    return value


def _private(topic: topics.Topic, key: bytes | None, value: bytes) -> Any:
    if topic.kind == "changelog":
        return msgspec.msgpack.decode(value, type=Checkpoint) if key == CHECKPOINT_KEY else _unpack(value)
    return msgspec.msgpack.decode(value, type=Answer | Lookup if topic is topics.CALLS else HistoryBatch)


async def _content(codec: Codec, topic: topics.Topic, record: ConsumerRecord) -> dict[str, Any]:
    try:
        if topic.records:
            public = await codec.read(record.value)
            return {"type": type(public).__name__, "value": public.model_dump(by_alias=True)}
        if record.key == BARRIER_KEY or record.value is None:
            return {"type": "Barrier" if record.key == BARRIER_KEY else "Deletion", "value": None}
        private = _private(topic, record.key, record.value)
        return {"type": type(private).__name__, "value": _shown(private)}
    except (BadRecord, msgspec.MsgspecError) as error:
        return {"type": "Unreadable", "value": {"problem": str(error), "bytes": record.value}}


async def describe(codec: Codec, topic: topics.Topic, record: ConsumerRecord) -> dict[str, Any]:
    place = {"time": iso(record.timestamp), "partition": record.partition, "offset": record.offset}
    labels = {"key": record.key, "headers": dict(record.headers)}
    described: dict[str, Any] = _shown(place | labels | await _content(codec, topic, record))
    return described
