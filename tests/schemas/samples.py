"""A valid record of every kind, and what must hold for any bytes that the codec is given."""

from typing import Literal, get_args, get_origin

from schemas.codec import Codec
from schemas.record import BadRecord
from schemas.topics import TOPIC_OF

CODEC = Codec()
CAUSES = {"empty", "too-large", "not-avro", "unknown-schema", "trailing-bytes", "invalid-field"}
FREE_FORM = '{"货位":["一号库",{"n":123456789012345678901234567890}],"重量":1.10}'

_BY_NAME = {"request_param": FREE_FORM, "payload": FREE_FORM, "changes": FREE_FORM}
_BY_TYPE = {str: "托盘-1", int: 42, bool: True, bytes: b"\x00\xff", float: 0.5}


def _value(name, kind):
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    if get_origin(kind) is list:
        return ["T1/F3", "二楼"]
    return _BY_NAME.get(name, _BY_TYPE[kind])


def sample(model):
    """Every field is set."""
    return model(**{name: _value(name, info.annotation) for name, info in model.model_fields.items()})


SAMPLES = [sample(model) for model in TOPIC_OF]


def check_any_bytes(value):
    """They are refused with a known cause, or they are a record that can be keyed and written back."""
    try:
        record = CODEC.decode(value)
    except BadRecord as error:
        assert error.cause in CAUSES
        assert 0 < len(str(error).encode()) < 4000
    else:
        record.key().encode()
        assert CODEC.decode(CODEC.encode(record)) == record
