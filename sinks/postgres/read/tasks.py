"""Reads of transport tasks."""

import re
from collections.abc import AsyncIterator
from functools import partial

import msgspec

from schemas.transport.rows import Task, TaskHistory
from schemas.transport.views import TASK_CODE_PREFIX, history_view, task_view
from sinks.postgres.read.database import Database
from sinks.postgres.read.filters import TaskFilter, words
from sinks.postgres.read.paging import Page, Query, View, every_item

_unpack = msgspec.msgpack.Decoder(Task).decode
_ID_OR_CODE = re.compile(rf"(?:{TASK_CODE_PREFIX})?([0-9]{{1,16}})", re.IGNORECASE)

_SELECT = "SELECT create_time, task_id, stored FROM task_transport_job AS job"
_CARRIERS = ("vehicle_code", "vehicle_code2")
_POINTS = ("point_code1", "point_code2", "point_code3", "point_code4")
_HAS_INCIDENT = """task_id IN (
    SELECT CASE WHEN subject ~ '^[0-9]{1,16}$' THEN subject::bigint END FROM incident
    WHERE closed_at IS NULL AND subject_type = 'task' AND cause = ?
)"""


class Tasks:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, task_id: int) -> View | None:
        stored = await self._database.value("SELECT stored FROM task_transport_job WHERE task_id = $1", task_id)
        return task_view(_unpack(stored)) if stored else None

    async def search(self, wanted: TaskFilter, cursor: str | None = None, limit: int = 50) -> Page:
        """Newest first."""
        query = Query("create_time", "task_id", cursor=cursor, limit=limit)
        rows = await self._database.fetch(_search(wanted, query), *query.arguments)
        return query.page(rows, lambda row: task_view(_unpack(row["stored"])))

    def stream(self, wanted: TaskFilter) -> AsyncIterator[View]:
        return every_item(partial(self.search, wanted))

    async def timeline(self, task_id: int, cursor: str | None = None, limit: int = 1000) -> Page:
        """Oldest first."""
        query = Query("sequence", cursor=cursor, limit=limit, descending=False)
        tail = query.tail(f"task_id = {query.parameter(task_id)}")
        columns = ", ".join(TaskHistory.__struct_fields__)
        rows = await self._database.fetch(f"SELECT {columns} FROM task_transport_history {tail}", *query.arguments)
        return query.page(rows, lambda row: history_view(TaskHistory(*row)))


def _id_in(text: str) -> int:
    """-1, which no task has, if the text is neither an id nor a code."""
    return int(match[1]) if (match := _ID_OR_CODE.fullmatch(text)) else -1


def _search(wanted: TaskFilter, query: Query) -> str:
    """Each of the three forms reads an index in the order of the page, or reads few rows."""
    group = _group_conditions(wanted, query)
    query.require("create_time >= ?", wanted.created_from)
    query.require("create_time < ?", wanted.created_to)
    query.require("task_id = ?", wanted.task_id)
    query.require("task_id = ?", wanted.task_code and _id_in(wanted.task_code))
    query.require("lower(biz_type) = lower(?)", wanted.biz_type)
    query.require("callback_status = ANY(?)", words(wanted.callback_status))
    query.require(_HAS_INCIDENT, wanted.incident_cause)

    fields = (wanted.biz_id, ("biz_id",)), (wanted.vehicle_code, _CARRIERS), (wanted.point_code, _POINTS)
    terms = [_Term(query, text, columns) for text, columns in fields if text]
    if wanted.q:
        anywhere = _Term(query, wanted.q, ("biz_id", *_CARRIERS, *_POINTS, "external_task_no"))
        by_id = f"{_SELECT} {query.tail(*group, *(term.holds for term in terms), f'task_id = {_id_in(wanted.q):d}')}"
        return f"({_by_terms(query, group, [anywhere, *terms])}) UNION ({by_id}) {query.ordering()}"
    if terms or wanted.task_id or wanted.task_code or wanted.incident_cause:
        return _by_terms(query, group, terms)

    # Merges the newest of each state and owner, so that one index serves state, owner and time in any mix.
    same = [f"job.{name} = kind.{name}" for name in ("task_status", "owner_service", "deleted")]
    return f"""
        SELECT newest.* FROM task_transport_count AS kind, LATERAL ({_SELECT} {query.tail(*same)}) AS newest
        WHERE {" AND ".join(["tasks > 0", *group])} {query.ordering()}
    """


def _group_conditions(wanted: TaskFilter, query: Query) -> list[str]:
    """Those that the table of counts can answer too."""
    conditions = [f"deleted = b'{wanted.deleted:d}'"]
    if wanted.owner_service:
        conditions.append(f"owner_service = {query.parameter(wanted.owner_service)}")
    if wanted.status:
        conditions.append(f"task_status = ANY({query.parameter(words(wanted.status))})")
    if wanted.callback_status and "SUCCESS" not in wanted.callback_status:
        conditions.append("task_status IN ('067', '069')")
    return conditions


class _Term:
    """The table of terms keeps what an update has replaced, and does not say in which column. So `holds` checks."""

    def __init__(self, query: Query, text: str, columns: tuple[str, ...]) -> None:
        self.query, self.text = query, text
        self.holds = f'lower({query.parameter(text)} COLLATE "C") IN ({", ".join(f"lower({it})" for it in columns)})'

    def join(self, alias: str) -> str:
        term = self.query.parameter(self.text.lower())
        return f"JOIN (SELECT * FROM task_transport_term WHERE term = {term}) AS {alias} USING (create_time, task_id)"


def _by_terms(query: Query, group: list[str], terms: list[_Term]) -> str:
    joins = " ".join(term.join(f"term{number}") for number, term in enumerate(terms))
    return f"{_SELECT} {joins} {query.tail(*group, *(term.holds for term in terms))}"
