"""`make chaos`, and the other long runs."""

import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from streams.local import roles
from tests.chaos import outage, plants, resume, run
from tests.support.environment import isolate

BEGAN = time.monotonic()


def say(text):
    click.echo(f"{time.monotonic() - BEGAN:7.1f}  {text}")


def conclude(violations, folder):
    for check, lines in violations.items():
        say(f"VIOLATED {check}, {len(lines)} times:" + "".join(f"\n    {line}" for line in lines[:10]))
    if violations:
        raise click.ClickException(f"the data and the logs are in {folder}")
    shutil.rmtree(folder)
    say("no violation")


def scratch():
    folder = Path(tempfile.mkdtemp(prefix="taskyard-chaos-"))
    say(f"the logs are in {folder}")
    return folder


@click.group(context_settings={"show_default": True})
def main():
    isolate()


@main.command()
@click.option("--faults", default=200)
@click.option("--work", default=100_000, help="At least this many tasks and orders.")
@click.option("--gap", default=4.0, help="Seconds between the starts of two faults, on average and at least.")
@click.option("--brokers", default=3)
@click.option("--seed", default=1, help="Of the load and of the order of faults. Timing differs from run to run.")
def faults(**options):
    """Break three workers, two bridges, two sinks, their servers and the ACS, under load."""
    folder = scratch()
    report = run.run(folder, say=say, issue_limit=256, **run.TIMERS, **options)
    evidence = report.evidence
    for kind, count in sorted(report.faults.items()):
        say(f"{count:4} × {kind}")
    say(f"tasks {Counter(task.status for task in evidence.tasks)}, orders {len(evidence.orders)}")
    say(f"records { {name: len(records) for name, records in evidence.records.items()} }")
    say(f"results {Counter((result.call, result.outcome) for result in evidence.records['AcsResult'])}")
    say(f"tasks that the ACS took after it had called them unknown: {run.taken_late(evidence)}")
    say(f"the last work ended {report.healing_seconds:.0f} s after the last fault")
    conclude(report.violations, folder)


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(plants.PLANTS)))
def planted(names):
    """Run the roles with a bug planted in them, and fail unless the checker finds it."""
    # Commands must outlive a takeover, or a bridge that would repeat them finds them expired.
    timers = run.QUICK_TIMERS | {"command_expiry": 20, "issue_deadline": 23, "session_timeout": 4}
    for name in names or plants.PLANTS:
        _, kinds, check = plants.PLANTS[name]
        roles.TASKYARD = (sys.executable, "-P", plants.__file__, name)
        folder = scratch()
        report = run.run(folder, faults=4, gap=8, work=1500, brokers=1, seed=1, say=say, only=kinds, **timers)
        if check not in report.violations:
            raise click.ClickException(f"{name} was not found by {check}; the logs are in {folder}")
        say(f"FOUND {name}: { {check: len(lines) for check, lines in report.violations.items()} }")
        shutil.rmtree(folder)


@main.command("outage")
@click.option("--minutes", default=10.0)
@click.option("--rate", default=100, help="Tasks and orders a second.")
def long_outage(minutes, rate):
    """Watch each role's memory while the ACS and Postgres are both down, under load."""
    folder = scratch()
    conclude(outage.run(folder, minutes * 60, rate, say), folder)


@main.command("resume")
@click.option("--repeats", default=5)
def resume_times(repeats):
    """Measure how long work pauses when a worker goes or comes, with default settings."""
    folder = scratch()
    for case, seconds in resume.run(folder, repeats).items():
        say(f"{case}: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    shutil.rmtree(folder)


main()
