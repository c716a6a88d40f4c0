from dataclasses import replace

import pytest
from confluent_kafka.admin import ConfigResource

from schemas import topics
from schemas.settings import Settings
from streams.runtime.topics import UnsafeTopics, check_topics, faults, wanted
from tests.support.environment import changed
from tests.support.waiting import eventually_async

pytestmark = pytest.mark.settings(partitions=2)


async def test_changelogs_are_compacted_and_events_are_not(bench):
    def policy(topic):
        [config] = bench.admin.describe_configs([ConfigResource("topic", bench.settings.topic(topic))]).values()
        return config.result()["cleanup.policy"].value

    assert [policy(topics.TRANSPORT_CHANGELOG), policy(topics.CLEANING_CHANGELOG)] == ["compact", "compact"]
    assert policy(topics.TASK_EVENTS) == "delete"


async def test_unsafe_topics_are_refused_with_their_remedies(bench):
    bench.configure(topics.TASK_EVENTS, cleanup_policy="compact")
    bench.configure(topics.TRANSPORT_CHANGELOG, cleanup_policy="compact,delete", unclean_leader_election_enable="true")
    bench.configure(topics.INCIDENTS, max_message_bytes=1000)

    async def refusals():
        try:
            await check_topics(bench.settings, create=True)
        except UnsafeTopics as unsafe:
            return len(lines := str(unsafe).splitlines()) == 4 and lines

    remedies = [
        line.partition(f"--topic {bench.settings.topic_prefix}")[2] for line in await eventually_async(refusals)
    ]
    assert remedies == [
        "TASK_EVENT_TOPIC --add-config cleanup.policy=delete",
        "transport.changelog --add-config unclean.leader.election.enable=false",
        "transport.changelog --add-config cleanup.policy=compact",
        "incidents --add-config max.message.bytes=4194304",
    ]


@pytest.mark.parametrize("count", [1, 3])
async def test_a_changed_partition_count_is_refused(bench, count):
    with pytest.raises(UnsafeTopics, match=f"has 2 partitions but TASKYARD_PARTITIONS is {count}.*misplace every key"):
        await check_topics(changed(bench.settings, partitions=count), create=True)


@pytest.mark.parametrize(("brokers", "replication", "in_sync"), [(1, 1, "1"), (2, 2, "1"), (3, 3, "2"), (9, 3, "2")])
def test_replication_follows_the_size_of_the_cluster(brokers, replication, in_sync):
    want = wanted(Settings(), topics.TASK_EVENTS, brokers)
    assert (want.replication, want.config["min.insync.replicas"]) == (replication, in_sync)
    assert not list(faults(topics.TASK_EVENTS, want, want))


def test_too_few_replicas_for_the_cluster_are_refused():
    want = wanted(Settings(), topics.TASK_EVENTS, 3)
    [one_replica] = faults(topics.TASK_EVENTS, replace(want, replication=1), want)
    [one_in_sync] = faults(topics.TASK_EVENTS, replace(want, config=want.config | {"min.insync.replicas": "1"}), want)
    assert "kafka-reassign-partitions" in one_replica and "min.insync.replicas=2" in one_in_sync
