"""Reads of transport tasks."""

from collections.abc import AsyncIterator
from functools import partial

import msgspec

from schemas.transport.rows import Task, TaskHistory
from schemas.transport.views import history_view, task_view
from sinks.postgres.read.database import Database
from sinks.postgres.read.filters import TaskFilter
from sinks.postgres.read.paging import Page, Query, View, every_item
from sinks.postgres.read.task_search import search_tasks

_unpack = msgspec.msgpack.Decoder(Task).decode


class Tasks:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, task_id: int) -> View | None:
        stored = await self._database.value("SELECT stored FROM task_transport_job WHERE task_id = $1", task_id)
        return task_view(_unpack(stored)) if stored else None

    async def search(self, wanted: TaskFilter, cursor: str | None = None, limit: int = 50) -> Page:
        """Newest first."""
        query = Query("create_time", "task_id", cursor=cursor, limit=limit)
        async with self._database.connection() as connection:
            rows = await search_tasks(connection, wanted, query)
        return query.page(rows, lambda row: task_view(_unpack(row["stored"])))

    def stream(self, wanted: TaskFilter) -> AsyncIterator[View]:
        return every_item(partial(self.search, wanted))

    async def timeline(self, task_id: int, cursor: str | None = None, limit: int = 1000) -> Page:
        """Oldest first."""
        query = Query("sequence", cursor=cursor, limit=limit, descending=False)
        tail = query.tail(f"task_id = {query.parameter(task_id)}")
        columns = TaskHistory.__struct_fields__
        select = f"SELECT {', '.join(columns)} FROM task_transport_history {tail}"
        rows = await self._database.fetch(query.that_fit(select, "payload"), *query.arguments)
        return query.page(rows, lambda row: history_view(TaskHistory(*row[: len(columns)])))
