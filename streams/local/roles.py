"""Our own commands as child processes."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx

from streams.local.child import Child

TASKYARD = (sys.executable, "-P", "-m", "streams.cli")
"""-P: a folder named `schemas` or `streams` where it is run must not be taken for ours."""


class Role(Child):
    def __init__(self, name: str, arguments: Sequence[str], url: str, log: Path, **popen: Any) -> None:
        super().__init__(name, [*TASKYARD, *arguments], log, **popen)
        self.url = url
        self._probe = "/healthz" if arguments[0] == "simulate" else "/readyz"

    def is_ready(self) -> bool:
        return self.answers(self._probe)

    def answers(self, path: str) -> bool:
        try:
            return self.running and httpx.get(self.url + path, trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False
