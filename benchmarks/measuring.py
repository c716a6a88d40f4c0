"""What the benchmarks measure in the same way."""

from collections.abc import Sequence
from statistics import quantiles

import psutil


def cpu_seconds(pid: int) -> float:
    """The user and system time that a process has used."""
    return sum(psutil.Process(pid).cpu_times()[:2])


def percentile(values: Sequence[float], percent: int) -> float:
    return quantiles(values, n=100, method="inclusive")[percent - 1]
