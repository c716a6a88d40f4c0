"""Faust as it comes, with exactly_once: raw serializers, a memory table, uvloop, no standbys and no web server."""

import os

import faust
import uvloop

from benchmarks.peers import rules

uvloop.install()
app = faust.App(
    rules.SETTINGS.group("faust"),
    broker=f"kafka://{rules.SETTINGS.kafka_brokers}",
    processing_guarantee="exactly_once",
    broker_commit_interval=float(os.environ["COMMIT_SECONDS"]),
    broker_max_poll_records=2000,
    producer_max_batch_size=500_000,
    stream_buffer_maxsize=16_384,
    stream_recovery_delay=0.1,
    topic_partitions=rules.SETTINGS.partitions,
    table_standby_replicas=0,
    key_serializer="raw",
    value_serializer="raw",
    web_enabled=False,
)
table = app.Table("tasks", key_type=bytes, value_type=bytes)
destinations = {topic: app.topic(name) for topic, name in rules.OUTPUTS.items()}


@app.agent(app.topic(*rules.INPUTS))
async def transport(stream: faust.StreamT[bytes]) -> None:
    async for event in stream.events():
        changes = rules.apply(event.message.partition, event.value)
        for key, row in changes.rows.items():
            table[key.encode()] = row
        for topic, key, value, headers in rules.outputs(changes):
            destinations[topic].send_soon(key=key, value=value, headers=headers)


if __name__ == "__main__":
    app.main()
