"""Fuzzes the HTTP API of a throwaway installation from its OpenAPI document. `python -m tests.fuzz.http_api SECONDS`"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.environment import isolate
from tests.support.servers import installation, session_servers
from tests.support.site import Site

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def fuzz(folder, seconds):
    with (
        session_servers(folder / "servers") as servers,
        installation(servers, folder / "data") as settings,
        Site(settings, folder) as site,
    ):
        site.start("worker", "bridge", "sink", "simulate")
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"]
        options = ["--checks", CHECKS, "--max-time", seconds, "--max-response-time", "5", "--warnings", "off"]
        failed = subprocess.run([*command, *options], cwd=folder).returncode
        for name, role in site.roles.items():
            errors = [line for line in role.output().splitlines() if '"level": "error"' in line]
            if errors or not role.running:
                failed = 1
                print(f"{name} has logged errors or stopped:", *errors[:5], sep="\n")
        return failed


if __name__ == "__main__":
    isolate()
    with TemporaryDirectory() as scratch:
        sys.exit(fuzz(Path(scratch), sys.argv[1]))
