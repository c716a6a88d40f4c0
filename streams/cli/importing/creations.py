"""Turns rows into creations, whose requestIds are the same each time the file is imported."""

import re
import unicodedata
from collections import Counter
from datetime import datetime, tzinfo
from decimal import Decimal
from hashlib import blake2b
from typing import Any

import msgspec

from schemas.fields import MAX_RECORD_BYTES, dump_json, parse_json
from schemas.transport.messages import IMPORTED, CreateTask

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_WHOLE_NUMBER = re.compile(r"'?([+-]?\d{1,20})(?:[.,]00?)?")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d")
_FORCED_TEXT = re.compile(r'="([^"]*)"')
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ]*?(?<=[T 日])(\d\d?)(:.*))?")
_MILLISECONDS = re.compile(r"\d{13}")
_sorted_json = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


def _priority(text: str) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(text.replace("\u2212", "-"))):
        raise ValueError("must be a whole number, with no separators")
    return int(number[1])


def _as_it_looks(text: str, *, is_code: bool) -> str:
    """Text that looks the same is the same. A code typed with a Chinese keyboard's wide letters is the narrow one."""
    text = unicodedata.normalize("NFC", text.replace("\xa0", " "))
    narrow = text.translate(_NARROW)
    return narrow if is_code and narrow.isascii() else text


def _time(text: str, zone: tzinfo | None) -> datetime | int:
    """Only the year first: 01/02/2027 is two different days."""
    if _MILLISECONDS.fullmatch(text):
        return int(text)
    if not (parts := _YEAR_FIRST.fullmatch(text)):
        raise ValueError("must have the year first, as in 2027-01-04 08:00+08:00")
    year, month, day, hour, rest = parts.groups()
    moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour or 0:0>2}{(rest or ':00').replace(' ', '')}")
    if moment.tzinfo:
        return moment
    if not zone:
        raise ValueError("has no offset: add one, as in 08:00+08:00, or give --timezone")
    if zone.utcoffset(moment) != zone.utcoffset(moment.replace(fold=1)):
        raise ValueError("falls in a change of the clocks: add an offset")
    return moment.replace(tzinfo=zone)


class Creations:
    def __init__(self, batch: str, zone: tzinfo | None) -> None:
        self._batch, self._zone = batch.strip(), zone
        self._occurrences: Counter[bytes] = Counter()

    def make(self, fields: dict[str, Any]) -> bytes:
        """The body of a create call. Raises ValueError."""
        creation = CreateTask.parse({name: self._value(name, value) for name, value in fields.items() if name})
        # Without defaults, the content is the same whatever empty columns there are, or fields that come later.
        content = creation.model_dump(by_alias=True, exclude_defaults=True)
        if creation.request_param:
            content["requestParam"] = parse_json(creation.request_param)
        if self._batch or not creation.request_id:
            content["requestId"] = self._request_id(content)
        body = dump_json(content)
        if len(body) > MAX_RECORD_BYTES:
            raise ValueError(f"the row has {len(body)} bytes; the limit is {MAX_RECORD_BYTES}")
        return body

    def _request_id(self, content: dict[str, Any]) -> str:
        """A row's own requestId says which rows are the same task. Otherwise two equal rows are two tasks."""
        own = content.get("requestId")
        digest = blake2b(_sorted_json([self._batch, own or content]), digest_size=16).digest()
        self._occurrences[digest] += 1
        return f"{IMPORTED}{digest.hex()}-{1 if own else self._occurrences[digest]}"

    def _value(self, name: str, value: Any) -> Any:
        """Undoes what spreadsheets and keyboards do to a cell. None is a field not given."""
        if isinstance(value, Decimal) and value.adjusted() < 16 and value == value.to_integral():
            return int(value)
        if not isinstance(value, str):
            return value
        if not (text := value.strip()):
            return None
        if not text.isascii() and name != "requestParam":
            text = _as_it_looks(text, is_code=name != "taskName")
        if text[0] == "=" and (forced := _FORCED_TEXT.fullmatch(text)):
            return self._value(name, forced[1])
        try:
            match name:
                case "priority":
                    return _priority(text)
                case "notBefore":
                    return _time(text, self._zone)
            if _ROUNDED_NUMBER.fullmatch(text):
                raise ValueError("has been rounded by a spreadsheet: format the column as text and enter it again")
        except ValueError as error:
            raise ValueError(f"{name}: {text!r:.60} {error}") from None
        return text.replace("\r\n", "\n")
