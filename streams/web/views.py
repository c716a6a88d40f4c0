"""What the calls that read Postgres and Redis share."""

from collections.abc import Awaitable
from typing import Annotated, TypeVar

from aiohttp import web
from pydantic import Field

from schemas.fields import MAX_BATCH_LENGTH, Text
from schemas.record import Record
from sinks.views import Views, ViewsUnavailable
from streams.web.envelope import Refusal
from streams.web.routes import SETTINGS, Call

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


async def retired(call: Call, stored: Awaitable[T | None], what: str) -> T:
    """What is not in the live tables, from Postgres. While that is away, nobody can say that there is no such thing."""
    try:
        return found(await stored, what)
    except ViewsUnavailable as error:
        status = 503 if call[SETTINGS].database_url.get_secret_value() else 404
        raise Refusal(status, f"{what} is not live, and ended ones cannot be read: {error}") from None
