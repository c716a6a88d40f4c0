"""The private format of changelogs and history topics: MessagePack arrays.

A row's first element is its tag, which names its kind and layout. A layout only grows, by fields with defaults at
its end; any other change takes a new tag, and the old one stays readable.
"""

import msgspec

HISTORY_FORMAT = 1


class Row(msgspec.Struct, array_like=True, gc=False):
    """A stored row. Each kind sets its own integer `tag`."""

    deadline: int = 0
    """When the rules want to see this row again, in milliseconds since 1970; 0 for never."""


class HistoryBatch(msgspec.Struct, array_like=True):
    """One record of a history topic: rows as a transaction left them, and the entries that it noted, in order."""

    format: int
    rows: list[msgspec.Raw]
    entries: list[msgspec.Raw]


pack = msgspec.msgpack.Encoder().encode
