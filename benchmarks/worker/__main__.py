"""python -m benchmarks.worker comparison|scale|wide"""

import logging
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog

from benchmarks.worker.report import publish
from tests.support.environment import isolate
from tests.support.servers import session_servers

isolate()
structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
[section] = sys.argv[1:]
with TemporaryDirectory() as folder, session_servers(Path(folder)) as servers:
    publish(section, import_module(f"benchmarks.worker.{section}").measure(servers))
