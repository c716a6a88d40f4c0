"""The base of every public record."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from schemas.fields import NO_CONTROL_CHARACTERS, NO_NUL

_PATTERN_FAULTS = {NO_CONTROL_CHARACTERS: "must not hold control characters", NO_NUL: "must not hold NUL"}


class BadRecord(ValueError):
    """An input that cannot be used. `cause` groups such inputs; the message says what is wrong with this one."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class InvalidFields(BadRecord):
    """A record that was read, but whose fields break its model."""

    def __init__(self, model: "type[Record]", fields: Mapping[str, Any], error: ValidationError) -> None:
        faults = []
        for fault in error.errors(include_input=False)[:10]:
            place = ".".join(to_camel(part) if isinstance(part, str) else str(part) for part in fault["loc"])
            text = _PATTERN_FAULTS.get(fault.get("ctx", {}).get("pattern", ""), fault["msg"])
            faults.append(f"{place or model.__name__}: {text.removeprefix('Value error, ')}")
        super().__init__("invalid-field", "; ".join(faults))
        self.model = model
        self.fields = {to_camel(name): value for name, value in fields.items()}


class Record(BaseModel):
    """Fields are snake_case in Python, and camelCase in Avro and JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        validate_by_alias=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    key_header: ClassVar[str] = ""
    """The name of a Kafka header that repeats the key."""

    def key(self) -> str:
        """The Kafka key. For an input it names the owner; empty means that any partition may take it."""
        raise NotImplementedError

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Reads camelCase fields from outside. Null or "" is a field not given; unknown fields are passed over."""
        given = {
            name: str(value) if isinstance(value, Decimal) else value  # Pydantic would expand 1e999999999.
            for name, value in fields.items()
            if value is not None and value != ""
        }
        try:
            return cls.model_validate(given, by_alias=True, by_name=False)
        except ValidationError as error:
            raise InvalidFields(cls, given, error) from None
