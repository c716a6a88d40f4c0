"""The field types of public records, with the limits that hold wherever a record enters.

No field is nullable: an empty string, or 0 for a time, means "not given". Avro unions would double the codec's cost.
"""

from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any

import msgspec
from pydantic import AfterValidator, AwareDatetime, Field, GetPydanticSchema, PlainValidator, StringConstraints
from pydantic_core import core_schema

MAX_RECORD_BYTES = 512 * 1024
MAX_NESTING = 32
MAX_CODE_LENGTH = 128
MAX_TEXT_LENGTH = 2000
MAX_BATCH_LENGTH = 1000
MAX_ID = 2**53 - 1

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_9999 = 253_370_764_800_000


def _decimal(text: str) -> Decimal:
    """Keeps a number's digits as they were sent."""
    try:
        return Decimal(text)
    except InvalidOperation:
        raise ValueError("Number out of range") from None


parse_json = msgspec.json.Decoder(float_hook=_decimal).decode
dump_json = msgspec.json.Encoder(decimal_format="number").encode
_skim_object = msgspec.json.Decoder(msgspec.defstruct("Skimmed", [])).decode


def millis(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def moment(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


def iso(ms: int) -> str | None:
    """A time as the HTTP API shows it."""
    return moment(ms).isoformat(timespec="milliseconds") if ms else None


def nests_too_deep(value: Any, room: int = MAX_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return room == 0 or any(nests_too_deep(child, room - 1) for child in children)


def _json_object(value: Any) -> str:
    if value == "":
        return ""
    try:
        text = value if isinstance(value, str) else dump_json(value).decode()
        _skim_object(text)
        too_deep = text.count("{") + text.count("[") > MAX_NESTING and nests_too_deep(parse_json(text))
    except RecursionError:
        too_deep = True
    except (msgspec.MsgspecError, TypeError) as error:
        raise ValueError(f"must be a JSON object ({error})") from None
    if too_deep:
        raise ValueError(f"nests deeper than {MAX_NESTING} levels")
    return text


def _time_schema(_: Any, handler: Any) -> core_schema.CoreSchema:
    in_millis = core_schema.int_schema(strict=True, ge=0, le=_YEAR_9999)
    written = handler.generate_schema(Annotated[AwareDatetime, AfterValidator(millis)])
    return core_schema.union_schema(
        [in_millis, core_schema.chain_schema([written, in_millis])],
        mode="left_to_right",
        custom_error_type="time",
        custom_error_message="must be an ISO 8601 time with an offset, such as 2027-01-04T08:00:00+08:00",
        serialization=core_schema.simple_ser_schema("int"),
    )


NO_CONTROL_CHARACTERS = r"^[^\x00-\x1f\x7f]*$"
NO_NUL = r"^[^\x00]*$"

Code = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_CODE_LENGTH, pattern=NO_CONTROL_CHARACTERS)
]
"""An id or a name on one line. Surrounding blanks are dropped."""

RequiredCode = Annotated[Code, Field(min_length=1)]
Word = Annotated[Code, StringConstraints(to_upper=True)]
"""A code that is the same in any letter case."""

Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_LENGTH, pattern=NO_NUL)]
Id = Annotated[int, Field(ge=1, le=MAX_ID)]

Time = Annotated[int, GetPydanticSchema(_time_schema), "timestamp-millis"]
"""Milliseconds since 1970 in Avro and in the rules; also ISO 8601 in JSON."""

JsonObject = Annotated[str, PlainValidator(_json_object, json_schema_input_type=dict[str, Any] | str)]
"""A free-form map, carried as JSON text so that nothing in it changes on the way. Empty when not given."""
