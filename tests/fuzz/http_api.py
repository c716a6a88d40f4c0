"""Fuzzes the HTTP API of a throwaway installation from its OpenAPI document. `python -m tests.fuzz.http_api SECONDS`"""

import subprocess
import sys
from pathlib import Path

from tests.support.site import throwaway_site

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def fuzz(seconds):
    with throwaway_site() as site:
        site.start("worker", "bridge", "sink", "simulate")
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"]
        options = ["--checks", CHECKS, "--max-time", seconds, "--max-response-time", "5", "--warnings", "off"]
        failed = subprocess.run([*command, *options], cwd=site.folder).returncode
        for name, role in site.roles.items():
            errors = [line for line in role.output().splitlines() if '"level": "error"' in line]
            if errors or not role.running:
                failed = 1
                print(f"{name} has logged errors or stopped:", *errors[:5], sep="\n")
        return failed


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1]))
