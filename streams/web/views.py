"""What the calls that read Postgres and Redis share."""

from typing import Annotated, TypeVar

from aiohttp import web
from pydantic import Field

from schemas.fields import MAX_BATCH_LENGTH, Text
from schemas.record import Record
from sinks.views import Views
from streams.web.envelope import Refusal

VIEWS = web.AppKey("views", Views)

T = TypeVar("T")
Limit = Annotated[int, Field(ge=1, le=MAX_BATCH_LENGTH)]


class Paged(Record):
    cursor: Text = ""
    """The `next` of the page before."""
    limit: Limit = 50


class Timeline(Paged):
    limit: Limit = MAX_BATCH_LENGTH


def found(value: T | None, what: str) -> T:
    if value is None:
        raise Refusal(404, f"there is no {what}")
    return value
