"""Checks the settings and everything that they point at. Changes nothing."""

import os
import re
import time
from contextlib import closing
from difflib import get_close_matches

from dotenv import dotenv_values
from redis import RedisError
from redis.asyncio import Redis

from schemas.fields import MAX_ID
from schemas.registry import RegistryError, SchemaRegistry
from schemas.settings import Settings
from schemas.transport.messages import AcsCommand
from sinks.acs.client import AcsClient
from sinks.acs.dispatcher import UnusableProtocol, load_protocol
from sinks.postgres import connection as postgres
from streams.doctor.finding import Finding, Findings
from streams.doctor.kafka import check_kafka

PATIENCE = 5


async def check_names(_: Settings) -> Findings:
    """A misspelt variable would otherwise be ignored in silence."""
    known = [f"TASKYARD_{name.upper()}" for name in Settings.model_fields]
    given = {name.upper() for name in (*os.environ, *dotenv_values(".env", encoding="utf-8-sig"))}
    unknown = sorted(name for name in given - set(known) if re.match("TASKYARD_(?!TEST_)", name))
    for name in unknown:
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1, 0.8))
        yield Finding("fault", "Settings", f"{name} is not a setting.{guess}")
    if not unknown:
        yield Finding("ok", "Settings", "All are known and valid.")


async def check_postgres(settings: Settings) -> Findings:
    if not settings.database_url:
        yield Finding("note", "Postgres", "TASKYARD_DATABASE_URL is not set: `taskyard up` will start a local server.")
        return
    try:
        await (await postgres.connect(settings, PATIENCE)).close()
    except postgres.ViewsUnavailable as error:
        yield Finding("fault", "Postgres", f"{error}.")
    except postgres.OUTAGES as error:
        yield Finding("fault", "Postgres", f"{postgres.describe(error)}. Check TASKYARD_DATABASE_URL, and the server.")
    else:
        yield Finding("ok", "Postgres", "Connected, and it has this version's tables.")


async def check_redis(settings: Settings) -> Findings:
    if not (url := settings.redis_url.get_secret_value()):
        yield Finding("note", "Redis", "TASKYARD_REDIS_URL is not set. Only `taskyard up` starts one; it is optional.")
        return
    try:
        async with Redis.from_url(url, socket_timeout=PATIENCE, socket_connect_timeout=PATIENCE) as client:
            await client.ping()
    except (RedisError, ValueError) as error:  # Their text can quote a part of the address.
        yield Finding("fault", "Redis", f"{type(error).__name__}. Check TASKYARD_REDIS_URL, and the server.")
    else:
        yield Finding("ok", "Redis", "Connected.")


async def check_registry(settings: Settings) -> Findings:
    if not settings.registry_url:
        return
    try:
        async with SchemaRegistry(settings) as registry:
            await registry.fetch(1)
    except RegistryError as error:
        yield Finding("fault", "Registry", f"{error}.")
    else:
        yield Finding("ok", "Registry", "Connected.")


async def check_acs(settings: Settings) -> Findings:
    if not settings.acs_names():
        yield Finding("note", "ACS", "TASKYARD_ACS_URL is not set, so tasks wait in 040.")
    for name in sorted(settings.acs_names()):
        yield await _ask_about_no_task(settings, name)


async def _ask_about_no_task(settings: Settings, name: str) -> Finding:
    """Recovery from a lost reply rests on the ACS saying clearly that it does not know a task."""
    subject, expires_at = f"ACS {name}", int((time.time() + settings.acs(name).acs_timeout) * 1000)
    try:
        with closing(AcsClient(load_protocol(settings, name))) as client:
            result = await client.call(
                AcsCommand(task_id=MAX_ID, call="QUERY", attempt=1, acs=name, expires_at=expires_at)
            )
    except UnusableProtocol as error:
        return Finding("fault", subject, f"{error}. Check its protocol setting.")
    if result.outcome == "UNKNOWN_TASK":
        return Finding("ok", subject, "It answers, and says so when it does not know a task.")
    said = result.message or result.status or result.outcome
    remedy = "Check its url, token and query path: it must answer that it does not know the task."
    return Finding("fault", subject, f"Asked about a task that does not exist: {said}. {remedy}")


CHECKS = (check_names, check_kafka, check_postgres, check_redis, check_registry, check_acs)
