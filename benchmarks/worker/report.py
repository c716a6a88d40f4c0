"""Writes figures into their places in the manual."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path

import psutil

from benchmarks.worker.contenders import ROOT

PAGE = ROOT / "docs" / "performance.md"


def table(header: Sequence[str], *rows: Sequence[object]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"{psutil.cpu_count()} virtual cores of {model[1] if model else platform.processor()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
    )


def publish(section: str, figures: str) -> None:
    print(figures)
    block = f"<!-- {section} -->\n{figures}\n\nMeasured on {hardware()}.\n<!-- end -->"
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(f"(?s)<!-- {section} -->.*?<!-- end -->", lambda _: block, page), encoding="utf-8")
