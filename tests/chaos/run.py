"""One chaos run: start an installation, load it, break it, let it heal, and check it."""

import os
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from schemas.settings import Settings
from streams.local.folder import free_port
from streams.local.roles import PORT_SETTINGS
from tests.chaos import checker
from tests.chaos.evidence import Evidence, collect
from tests.chaos.faults import BRIDGES, PATIENCE, SINKS, WORKERS, Faults
from tests.chaos.load import Load
from tests.support.servers import local_stack
from tests.support.site import Site
from tests.support.waiting import eventually

TIMERS = {
    # Shorter than the defaults, so that they fire amid the faults and the work can end soon after them.
    "silence_timeout": 30,
    "backoff_limit": 4,
    "probe_limit": 2,
    "cancel_interval": 20,
    "cleaning_accept_timeout": 30,
    "cleaning_offline_after": 20,
    "cleaning_offline_grace": 10,
    "cleaning_decline_bar": 10,
}
QUICK_TIMERS = {
    # For runs of a minute, with little load.
    "acs_timeout": 3,
    "command_expiry": 5,
    "issue_deadline": 6,
    "settle_time": 5,
    "silence_timeout": 6,
    "callback_timeout": 10,
    "cancel_interval": 3,
    "backoff_start": 0.5,
    "backoff_limit": 2,
    "probe_limit": 1,
    "cleaning_accept_timeout": 8,
    "cleaning_p0_accept_timeout": 8,
    "cleaning_offline_after": 8,
    "cleaning_offline_grace": 2,
    "cleaning_decline_bar": 3,
}
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"""Brokers that live for a minute would spend most of it compiling."""
UNFINISHED = """
SELECT (SELECT count(*) FROM task_transport_job WHERE task_status NOT IN ('070', '080'))
     + (SELECT count(*) FROM cleaning_order WHERE status <> 'COMPLETED') AS open,
       (SELECT count(*) FROM task_transport_job) + (SELECT count(*) FROM cleaning_order) AS known
"""


@dataclass
class Report:
    evidence: Evidence
    violations: dict[str, list[str]]
    faults: Counter
    healing_seconds: float


@contextmanager
def private_site(folder, brokers, **settings):
    """An installation on servers of its own, which are killed at the end. Its files and logs stay in the folder."""
    with patch.dict(os.environ, JAVA_TOOL_OPTIONS=LIGHT_JVM), local_stack(folder / "servers", brokers=brokers) as stack:
        ports = {name: free_port() for name in PORT_SETTINGS.values()}
        with Site(Settings(**stack.addresses | ports | settings), folder) as site:
            site.configure(acs_url=site.acs_url)
            yield site, stack


def start_roles(site, names):
    """With a simulator that keeps its log, and posts feedback to any bridge or worker. Gives the workers' addresses."""
    site.start(*names, wait=False)
    workers = [site[name].url for name in names if name.startswith("worker")]
    urls = [site[name].url for name in names if name.startswith("bridge")] + workers
    options = ["--no-traffic", "--move-seconds", 1, "--state-dir", site.folder / "simulator"]
    site.start("simulate", args=[*options, *(f"--feedback-url={url}" for url in urls)], wait=False)
    for role in site.roles.values():
        role.wait_ready(PATIENCE)
    return workers


def run(folder, *, faults, gap, work, brokers, seed, say, only=(), **settings):
    with private_site(folder, brokers, **settings) as (site, stack):
        workers = start_roles(site, (*WORKERS, *BRIDGES, *SINKS))
        nemesis = Faults(site, stack, seed, say)
        with Load(site.settings, workers, work / faults / gap, seed, work) as load:
            nemesis.inflict(faults, gap, only or list(nemesis.kinds), lambda: load.ended / work)
            eventually(lambda: load.created >= work, PATIENCE)
            say(f"all is mended, after {load.created} creations, of which {load.ended} have ended")
            healing = finish(site, load, say)
            evidence, violations = verdict(site, load.acknowledged, load.answered, say)
        if nemesis.crashes:
            violations["no_process_ends_by_itself"] = nemesis.crashes
        return Report(evidence, violations, Counter(nemesis.done), healing)


def finish(site, load, say):
    """Stops creating, and waits for as long as the work makes progress. Gives the seconds that it took."""
    load.creating = False
    began = progressed = time.monotonic()
    best, patience = (0, 0), 2 * (site.settings.command_expiry + site.settings.settle_time) + 20
    while time.monotonic() - progressed < patience:
        ((unfinished, known),) = (row.values() for row in site.sql(UNFINISHED))
        if (known, -unfinished) > best:
            best, progressed = (known, -unfinished), time.monotonic()
        if not unfinished and known >= load.created + len(load.answered) and load.is_quiet():
            break
        time.sleep(1)
    say(f"{known} tasks and orders, of which {unfinished} are unfinished")
    return progressed - began


def verdict(site, acknowledged, answered, say=print):
    """The site runs on while it is read, so a violation counts once it has been seen twice in a row."""
    before = None
    for _ in range(4):
        evidence = collect(site, site.folder / "simulator", acknowledged, answered)
        found = checker.violations(evidence)
        lines = {line for lines in found.values() for line in lines}
        if not lines or (before and before <= lines):
            break
        say(f"looking again at {len(lines)} violations, such as: {min(lines)}")
        before = lines
        time.sleep(3)
    return evidence, found


def taken_late(evidence):
    """How many requests reached the ACS after it had answered "unknown task" while they were on their way."""
    last, count = {}, 0
    for entry in evidence.acs_log:
        task, what = entry["task"], entry["what"]
        count += what == "ACCEPTED" and last.get(task) == "denied"
        last[task] = "denied" if what == "UNKNOWN" and last.get(task) in ("HELD", "denied") else what
    return count
