"""Reads of incidents."""

import asyncpg

from schemas.fields import iso
from sinks.postgres.read.database import Database
from sinks.postgres.read.paging import Page, Query, View

_CAUSES = """
    SELECT *, (
        SELECT message FROM incident
        WHERE closed_at IS NULL AND (cause, subject_type, opened_at) = (kind.cause, kind.subject_type, newest) LIMIT 1
    )
    FROM (
        SELECT cause, subject_type, count(*), min(opened_at) AS oldest, max(opened_at) AS newest
        FROM incident WHERE closed_at IS NULL GROUP BY cause, subject_type
    ) AS kind
    ORDER BY count DESC, cause
"""


def cause_view(row: asyncpg.Record) -> View:
    """`message` is that of the newest."""
    times = {"oldest": iso(row["oldest"]), "newest": iso(row["newest"])}
    return {"cause": row["cause"], "count": row["count"], **times, "message": row["message"]}


class Incidents:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def causes(self) -> list[View]:
        """The open incidents, grouped."""
        return [cause_view(row) | {"subjectType": row["subject_type"]} for row in await self._database.fetch(_CAUSES)]

    async def search(
        self,
        cause: str = "",
        state: str = "OPEN",
        subject_type: str = "",
        subject: str = "",
        cursor: str | None = None,
        limit: int = 50,
    ) -> Page:
        """Newest first. An empty `state` means both."""
        query = Query("opened_at", "incident_id", cursor=cursor, limit=limit)
        query.require("closed_at IS NULL", state == "OPEN")
        query.require("closed_at IS NOT NULL", state == "CLOSED")
        query.require("cause = ?", cause)
        query.require("subject_type = ?", subject_type)
        query.require("subject = ?", subject)
        return query.page(await self._database.fetch(f"SELECT * FROM incident {query.tail()}", *query.arguments), _view)


def _view(row: asyncpg.Record) -> View:
    return {
        "incidentId": row["incident_id"],
        "state": "OPEN" if row["closed_at"] is None else "CLOSED",
        "cause": row["cause"],
        "subjectType": row["subject_type"],
        "subject": row["subject"],
        "message": row["message"],
        "openedAt": iso(row["opened_at"]),
        "closedAt": iso(row["closed_at"]),
    }
