"""What every role's process does around its work: logs, the event loop and signals."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

import click
import structlog
import uvloop

from schemas.registry import RegistryError
from schemas.settings import Settings
from streams.roles.configuration import Misconfigured, load_settings
from streams.runtime.topics import UnsafeTopics

STOP_WITHIN_SECONDS = 30

Role = Callable[[Settings], Awaitable[None]]


def log_as_json(role: str) -> None:
    """One JSON object a line on standard error, from us and from libraries."""
    common: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        lambda _, __, event: {"role": role, **event},
        structlog.processors.format_exc_info,
    ]
    render = structlog.processors.JSONRenderer(ensure_ascii=False)
    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, *common, render],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(render, foreign_pre_chain=[structlog.stdlib.add_logger_name, *common])
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # In an outage aiokafka logs every retry of every client. Health says it once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


def run_role(name: str, role: Role) -> None:
    """Runs the role until SIGINT or SIGTERM."""
    settings = load_settings()
    if not settings.kafka_brokers:
        raise Misconfigured("TASKYARD_KAFKA_BROKERS is not set. Set it, or let `taskyard up` start a local broker.")
    log_as_json(name)
    # A batch makes many short-lived objects and few cycles, so frequent collections would find nothing.
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)
    try:
        uvloop.run(_until_signalled(role, settings))
    except* (UnsafeTopics, RegistryError) as unsafe:
        raise Misconfigured(str(unsafe.exceptions[0])) from None
    except* OSError as failed:  # A port that is taken, or a file that is missing.
        raise click.ClickException(str(failed.exceptions[0])) from None


async def _until_signalled(role: Role, settings: Settings) -> None:
    work = asyncio.ensure_future(role(settings))
    last_resort = threading.Timer(STOP_WITHIN_SECONDS, os._exit, [1])  # Safe: every role survives a kill.
    last_resort.daemon = True

    def stop() -> None:
        if not last_resort.is_alive():
            last_resort.start()
            work.cancel()

    for number in signal.SIGINT, signal.SIGTERM:
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await work
