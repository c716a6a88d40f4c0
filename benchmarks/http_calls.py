"""Latency and calls/s of each HTTP call, on a worker and a sink with real servers. `make bench-http`

Latency is that of one caller at a time, and calls/s that of 16 at once. The callers run in this process, on the same
machine, so the worker's CPU time per call is given too. Each call is timed at a usual size and at ten times that.
"""

import asyncio
import json
import sys
from collections.abc import Callable, Iterator
from itertools import count, cycle
from statistics import median
from time import perf_counter
from typing import Any

import aiohttp
import uvloop

from benchmarks.measuring import cpu_seconds, percentile
from tests.support.site import Site, throwaway_site
from tests.support.waiting import eventually

SECONDS = 0.4
CALLERS = 16
TASKS = "/api/task/transport"
RPC = "/rpc-api/task/transport"
SITE = "/api/cleaning/sites/s"
CHINESE_KB = "搬运托盘到一号库区" * 37

Request = tuple[str, Any]
"""A path, and the body of a POST or None."""

serial = count()


def creation(kilobytes: int = 0, **fields: str) -> dict[str, Any]:
    task = {"ownerService": "WMS", "handleCode": "IN", "acsTaskType": "MOVE", "pointCode1": "A", "pointCode2": "B"}
    text = {"requestParam": {"备注": CHINESE_KB * kilobytes}} if kilobytes else {}
    return task | {"bizId": f"b{next(serial)}", "isAutoIssue": "0"} | text | fields


def heartbeat() -> dict[str, Any]:
    return {"siteId": "s", "cleanerId": f"c{next(serial) % 20}", "areaIds": ["T1"], "batteryLevel": 80}


def created(site: Site, number: int, kilobytes: int, kind: str) -> Iterator[int]:
    """Creates tasks, and gives their ids in turn once Postgres has them."""
    answer = site.http.post(f"{RPC}/create-many", json=[creation(kilobytes, bizType=kind) for _ in range(number)])
    eventually(lambda: len(site.sql("SELECT task_id FROM task_transport_job WHERE biz_type = $1", kind)) == number)
    return cycle(outcome["taskId"] for outcome in answer.json()["data"])


def cases(site: Site) -> dict[str, Callable[[], Request]]:
    plain, chinese, long = (created(site, 500, kilobytes, f"kb{kilobytes}") for kilobytes in (0, 1, 10))
    moving, ended = created(site, 500, 0, "moving"), next(created(site, 1, 0, "ended"))
    event_id = site.http.post(f"{TASKS}/{ended}/finish").json()["data"]["eventId"]
    site.http.post("/api/cleaning/heartbeats", json=[heartbeat() for _ in range(20)])
    site.http.post("/api/cleaning/orders", json={"siteId": "s", "areaId": "T1", "orderId": "o"})

    def feedback(items: int) -> Request:
        return f"{TASKS}/acs-feedback", [{"taskId": next(moving), "status": "PICKED"} for _ in range(items)]

    def dry_run(items: int) -> Request:
        return f"{TASKS}/bulk/cancel", {"taskIds": [next(plain) for _ in range(items)], "dryRun": True}

    return {
        "get task": lambda: (f"{TASKS}/{next(plain)}", None),
        "get task, 1 KB Chinese": lambda: (f"{TASKS}/{next(chinese)}", None),
        "get task, 10 KB Chinese": lambda: (f"{TASKS}/{next(long)}", None),
        "history": lambda: (f"{TASKS}/{next(plain)}/history", None),
        "search, 50": lambda: (f"{TASKS}?bizType=kb0&limit=50", None),
        "search, 500": lambda: (f"{TASKS}?bizType=kb0&limit=500", None),
        "search, 50, 1 KB Chinese": lambda: (f"{TASKS}?bizType=kb1&limit=50", None),
        "search, 500, 1 KB Chinese": lambda: (f"{TASKS}?bizType=kb1&limit=500", None),
        "CSV, 500": lambda: (f"{TASKS}/export.csv?bizType=kb0", None),
        "overview": lambda: ("/api/overview", None),
        "status": lambda: ("/api/status", None),
        "dry run, 20": lambda: dry_run(20),
        "dry run, 200": lambda: dry_run(200),
        "get order": lambda: (f"{SITE}/orders/o", None),
        "get cleaner": lambda: (f"{SITE}/cleaners/c1", None),
        "board, 20 cleaners": lambda: (f"{SITE}/board", None),
        "heartbeat": lambda: ("/api/cleaning/heartbeats", heartbeat()),
        "heartbeats, 10": lambda: ("/api/cleaning/heartbeats", [heartbeat() for _ in range(10)]),
        "order action": lambda: (f"{SITE}/orders/o/confirm", {}),
        "create order": lambda: ("/api/cleaning/orders", {"siteId": "s", "areaId": "T1/F2"}),
        "feedback": lambda: feedback(1),
        "feedback, 10": lambda: feedback(10),
        "callback": lambda: (f"{RPC}/callback-result", {"taskId": ended, "eventId": event_id, "result": "SUCCESS"}),
        "update": lambda: (f"{TASKS}/{next(plain)}/update", {"priority": next(serial)}),
        "create": lambda: (f"{RPC}/create", creation()),
        "create, 1 KB Chinese": lambda: (f"{RPC}/create", creation(1)),
        "create, 10 KB Chinese": lambda: (f"{RPC}/create", creation(10)),
        "create 50": lambda: (f"{RPC}/create-many", [creation() for _ in range(50)]),
        "create 500": lambda: (f"{RPC}/create-many", [creation() for _ in range(500)]),
        "create 50, 1 KB Chinese": lambda: (f"{RPC}/create-many", [creation(1) for _ in range(50)]),
        "create 500, 1 KB Chinese": lambda: (f"{RPC}/create-many", [creation(1) for _ in range(500)]),
    }


async def latencies(http: aiohttp.ClientSession, make: Callable[[], Request], callers: int) -> list[float]:
    seconds, end = [], perf_counter() + SECONDS

    async def keep_calling() -> None:
        while perf_counter() < end or len(seconds) < 2:
            path, body = make()
            text = None if body is None else json.dumps(body, ensure_ascii=False).encode()
            started = perf_counter()
            async with http.request("GET" if body is None else "POST", path, data=text) as response:
                response.raise_for_status()
                await response.read()
            seconds.append(perf_counter() - started)

    await asyncio.gather(*(keep_calling() for _ in range(callers)))
    return seconds


async def measure(site: Site, chosen: dict[str, Callable[[], Request]]) -> None:
    worker = site["worker"].pid
    print("| Call | p50, ms | p99, ms | Calls/s | Worker CPU per call, ms |\n|---|--:|--:|--:|--:|")
    async with aiohttp.ClientSession(site.url) as http:
        for name, make in chosen.items():
            alone = await latencies(http, make, 1)
            started, cpu = perf_counter(), cpu_seconds(worker)
            calls = len(await latencies(http, make, CALLERS))
            rate, cost = calls / (perf_counter() - started), (cpu_seconds(worker) - cpu) / calls
            p50, p99 = median(alone), percentile(alone, 99)
            print(f"| {name} | {p50 * 1000:.1f} | {p99 * 1000:.1f} | {rate:,.0f} | {cost * 1000:.2f} |", flush=True)


def main(only: str) -> None:
    with throwaway_site() as site:
        site.start("worker", "sink")
        uvloop.run(measure(site, {name: make for name, make in cases(site).items() if name.startswith(only)}))


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
