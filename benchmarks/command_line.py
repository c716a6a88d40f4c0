"""Times `taskyard --help` and `taskyard task import`, on a worker with real servers. `make bench-cli`

Each figure is of a whole process, start included. The worker has no ACS, so the tasks stay in 040.
"""

import csv
import json
import resource
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.support.site import Site, throwaway_site

COLUMNS = ("ownerService", "handleCode", "acsTaskType", "bizId", "pointCode1", "pointCode2", "priority", "requestParam")
PARAMS = {"none": "", "1 KB": json.dumps({"note": "冷库入库" * 84}, ensure_ascii=False)}


def write_rows(path: Path, count: int, param: str) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = (("WMS", "IN", "MOVE", f"{path.stem}-{n}", "DOCK-1", f"A-{n}", n % 10, param) for n in range(count))
        csv.writer(file).writerows([COLUMNS, *rows])
    return path


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(site: Site, expected: str, *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of the command's own CPU."""
    started, cpu = perf_counter(), children_cpu()
    result = site.run(*arguments, timeout=1200)
    assert expected in result.stdout, result.stdout + result.stderr
    return perf_counter() - started, children_cpu() - cpu


def measure(site: Site, rows: int) -> None:
    wall, cpu = map(median, zip(*(timed(site, "Usage", "--help") for _ in range(11)), strict=True))
    print(f"taskyard --help: {wall * 1000:.0f} ms ({cpu * 1000:.0f} ms of CPU), the median of 11\n")
    site.migrate()  # An import looks its requestIds up in Postgres.
    site.start("worker")
    print("| Rows | requestParam | Dry run, s | Import, s | Again, s | Import's CPU, s |\n|--:|---|--:|--:|--:|--:|")
    for count in rows // 10, rows:
        for label, param in PARAMS.items():
            command = ("task", "import", write_rows(site.folder / f"{count}-{len(param)}.csv", count, param))
            dry, _ = timed(site, f"{count} good", *command, "--dry-run")
            first, cpu = timed(site, f"{count} created", *command)
            again, _ = timed(site, f"{count} repeats", *command)
            print(f"| {count:,} | {label} | {dry:.1f} | {first:.1f} | {again:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    with throwaway_site() as site:
        measure(site, int(sys.argv[1]) if sys.argv[1:] else 100_000)
