"""Taskyard beside its peers, in one run and on one broker."""

import json
import subprocess
from collections.abc import Callable
from typing import Any

from benchmarks.worker import latency, throughput
from benchmarks.worker.contenders import NAMES, PEERS_PYTHON, ROOT
from benchmarks.worker.report import table
from benchmarks.worker.throughput import Figures
from tests.support.servers import Servers

TASKS = {"taskyard": 40_000, "stock_faust": 1500, "quix_streams": 25_000, "kafka_streams": 60_000}
"""In a round, so that each takes some seconds."""
STORED_TASKS = {"taskyard": 25_000, "sql_design": 3000}
LATENCY_COMMIT_SECONDS = {
    "taskyard": [0],
    "quix_streams": [0.001, 0.01],
    "kafka_streams": [0, 0.01],
}
TARGETS = {"stock_faust": 20, "quix_streams": 2, "kafka_streams": 0.5, "sql_design": 5, "latency_p99": 2}


def _run(measure: Callable[..., Figures], servers: Servers, *arguments: Any) -> Figures:
    figures = measure(servers, *arguments)
    print(measure.__name__, *arguments, figures, flush=True)
    return figures


def measure(servers: Servers) -> str:
    speed = {name: _run(throughput.through_kafka, servers, name, tasks) for name, tasks in TASKS.items()}
    stored = {name: _run(throughput.through_postgres, servers, name, tasks) for name, tasks in STORED_TASKS.items()}
    latency.feedback_to_event(servers, "taskyard", 0)  # Only to warm the broker up for small transactions.
    delay = {
        name: min(
            (_run(latency.feedback_to_event, servers, name, interval) for interval in intervals),
            key=lambda figures: figures["p99_ms"],
        )
        for name, intervals in LATENCY_COMMIT_SECONDS.items()
    }
    ratios = {
        name: figures["taskyard"]["tasks_per_second"] / figures[name]["tasks_per_second"]
        for figures in (speed, stored)
        for name in figures
        if name != "taskyard"
    }
    ratios["latency_p99"] = min(delay[n]["p99_ms"] for n in delay if n != "taskyard") / delay["taskyard"]["p99_ms"]
    ratios = {name: round(ratio, 2) for name, ratio in ratios.items()}
    (ROOT / "benchmarks" / "results.json").write_text(json.dumps(ratios, indent=2) + "\n")

    panels = {
        title: {NAMES[name]: figures[name][what] for name in figures}
        for title, figures, what in (
            ("Whole tasks a second, one worker", speed, "tasks_per_second"),
            ("Whole tasks a second, until in Postgres", stored, "tasks_per_second"),
            ("p99 from feedback to event, ms (lower is better)", delay, "p99_ms"),
        )
    }
    chart = [PEERS_PYTHON, ROOT / "benchmarks" / "peers" / "chart.py", ROOT / "docs" / "images" / "performance.svg"]
    subprocess.run(chart, input=json.dumps(panels), text=True, check=True)

    def against(name: str) -> str:
        if name not in ratios:
            return ""
        return f"{ratios[name]}× (target {TARGETS[name]}×{'' if ratios[name] >= TARGETS[name] else ', missed'})"

    return "\n\n".join(
        [
            table(
                ("One worker", "Tasks/s", "CPU µs per input", "MB", "Taskyard against it"),
                *((NAMES[n], *(f"{value:,}" for value in speed[n].values()), against(n)) for n in speed),
            ),
            table(
                ("Until visible in Postgres", "Tasks/s", "Taskyard against it"),
                *((NAMES[n], f"{stored[n]['tasks_per_second']:,}", against(n)) for n in stored),
            ),
            table(
                ("Feedback to event, at 200 inputs/s", "p50 ms", "p99 ms", "Cores"),
                *((NAMES[n], *delay[n].values()) for n in delay),
            ),
            f"Taskyard against the best peer's p99: {against('latency_p99')}.",
        ]
    )
