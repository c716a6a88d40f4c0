"""Creates missing topics with safe settings, and refuses topics whose settings could lose or misplace records."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)

from schemas.settings import Settings
from schemas.topics import HOUR, MAX_OUTPUT_BYTES, TOPICS, Topic
from sinks.health import Health
from sinks.kafka import client_options

_WATCH_EVERY = 60
_KAFKA_DEFAULT_MAX_BYTES = 1_000_000


class UnsafeTopics(Exception):
    """Its message has a line for each fault, with the remedy."""


@dataclass(frozen=True)
class TopicState:
    name: str
    partitions: int
    replication: int
    config: dict[str, str]


def _min_in_sync(replication: int) -> int:
    return 2 if replication >= 3 else 1


def wanted(settings: Settings, topic: Topic, brokers: int) -> TopicState:
    """The topic as it is created on a cluster of this size."""
    replication = min(3, brokers)
    config = {"min.insync.replicas": str(_min_in_sync(replication)), "unclean.leader.election.enable": "false"}
    if topic.kind != "input":
        config["max.message.bytes"] = str(MAX_OUTPUT_BYTES)
    if topic.kind == "changelog":  # Only closed segments are compacted, and a restore reads all the others.
        config |= {"cleanup.policy": "compact", "segment.bytes": str(64 * 1024 * 1024), "segment.ms": str(HOUR)}
    else:
        keep = topic.retention_ms  # Only closed segments are deleted.
        config |= {"cleanup.policy": "delete", "retention.ms": str(keep), "segment.ms": str(keep // 6)}
    return TopicState(settings.topic(topic), settings.partitions, replication, config)


def faults(topic: Topic, found: TopicState, want: TopicState) -> Iterator[str]:
    def setting(name: str, value: object, why: str) -> str:
        command = f"kafka-configs.sh --alter --topic {found.name} --add-config {name}={value}"
        return f"{found.name} has {name}={found.config[name]}, so {why}. Run: {command}"

    if found.partitions < want.partitions or (found.partitions > want.partitions and topic.kind != "output"):
        yield (
            f"{found.name} has {found.partitions} partitions but TASKYARD_PARTITIONS is {want.partitions}, which would "
            "misplace every key. Set it to the count that the topics were made with, or start under a new "
            "TASKYARD_TOPIC_PREFIX once the work in flight has ended."
        )
    if found.replication < want.replication:
        yield (
            f"{found.name} has {found.replication} replicas on a cluster that allows {want.replication}, so one disk "
            "can lose it. Add replicas with kafka-reassign-partitions.sh."
        )
    if int(found.config["min.insync.replicas"]) < (in_sync := _min_in_sync(found.replication)):
        yield setting("min.insync.replicas", in_sync, "an acknowledged record may be on one broker only")
    if found.config["unclean.leader.election.enable"] != "false":
        yield setting("unclean.leader.election.enable", "false", "a replica that lacks records may become leader")
    if found.config["cleanup.policy"] != (policy := want.config["cleanup.policy"]):
        loss = "live rows would expire" if policy == "compact" else "records that share a key would be dropped"
        yield setting("cleanup.policy", policy, loss)
    if int(found.config["max.message.bytes"]) < (
        size := int(want.config.get("max.message.bytes", _KAFKA_DEFAULT_MAX_BYTES))
    ):
        yield setting("max.message.bytes", size, "a large record would stop its partition")


@asynccontextmanager
async def admin_client(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**client_options(settings))
    try:
        await admin.start()
        yield admin
    finally:
        await admin.close()


async def _describe(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, TopicState]:
    """Asks for configs first: asking for the metadata of a missing topic could create it with the broker's defaults."""
    configs, denied = {}, []
    for response in await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name) for name in names]):
        for code, _, _, name, entries in response.resources:
            if code == TopicAuthorizationFailedError.errno:
                denied.append(name)
            elif not code:
                configs[name] = {key: value for key, value, *_ in entries}
            elif code != UnknownTopicOrPartitionError.errno:
                raise for_code(code)(name)
    if denied:
        raise UnsafeTopics(f"Kafka denies DescribeConfigs on {', '.join(denied)}. `taskyard topics` lists the ACLs.")
    return {
        (name := topic["topic"]): TopicState(
            name, len(partitions), min(len(partition["replicas"]) for partition in partitions), configs[name]
        )
        for topic in (await admin.describe_topics(list(configs)) if configs else [])
        if (partitions := topic["partitions"])
    }


async def _create(admin: AIOKafkaAdminClient, topics: list[TopicState]) -> None:
    new = [NewTopic(topic.name, topic.partitions, topic.replication, topic_configs=topic.config) for topic in topics]
    refused = [
        f"{name} does not exist and cannot be created ({message or for_code(code).__name__})."
        for name, code, message in (await admin.create_topics(new)).topic_errors
        if code not in (0, TopicAlreadyExistsError.errno) and not for_code(code).retriable
    ]
    if refused:
        raise UnsafeTopics("\n".join([*refused, "`taskyard topics` lists the topics and ACLs that are needed."]))


async def check_topics(settings: Settings, *, create: bool) -> list[str]:
    """Gives the names of the topics that were missing. Raises UnsafeTopics, or KafkaError."""
    async with admin_client(settings) as admin:
        brokers = len((await admin.describe_cluster())["brokers"])
        wants = {topic: wanted(settings, topic, brokers) for topic in TOPICS}
        found = await _describe(admin, [want.name for want in wants.values()])
        if unsafe := [
            fault
            for topic, want in wants.items()
            if want.name in found
            for fault in faults(topic, found[want.name], want)
        ]:
            raise UnsafeTopics("\n".join(unsafe))
        missing = [want for want in wants.values() if want.name not in found]
        if missing and create:
            await _create(admin, missing)
    return [want.name for want in missing]


async def ensure_topics(settings: Settings, health: Health) -> None:
    """Returns once every topic exists and is safe, however long Kafka is away. Raises UnsafeTopics."""
    health.failing("topics", "checking")
    while True:
        try:
            if not await check_topics(settings, create=True):
                return health.well("topics")
            await asyncio.sleep(0.2)
        except (KafkaError, OSError) as error:
            health.failing("topics", f"waiting for Kafka at {settings.kafka_brokers}: {type(error).__name__}")
            await asyncio.sleep(1)


async def watch_topics(settings: Settings, health: Health) -> None:
    """Tells of a topic that is changed or deleted under a running role. Runs until cancelled."""
    while True:
        await asyncio.sleep(_WATCH_EVERY)
        try:
            if missing := await check_topics(settings, create=False):
                raise UnsafeTopics(f"{', '.join(missing)} no longer exist. A restart creates them, empty.")
            health.well("topics")
        except UnsafeTopics as unsafe:
            health.failing("topics", str(unsafe))
        except (KafkaError, OSError):
            continue  # The lanes tell of an outage.
