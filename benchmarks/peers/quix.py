"""Quix Streams with exactly-once: raw bytes throughout, and a dataframe per topic, which spares it time alignment."""

import os

from quixstreams import Application, State, message_context

from benchmarks.peers import rules

interval = float(os.environ["COMMIT_SECONDS"])
app = Application(
    rules.SETTINGS.kafka_brokers,
    consumer_group=rules.SETTINGS.group("quix"),
    auto_offset_reset="earliest",
    processing_guarantee="exactly-once",
    commit_interval=interval,
    consumer_poll_timeout=min(interval, 0.05),
    consumer_extra_config={"fetch.queue.backoff.ms": 10, "socket.nagle.disable": True},
    producer_extra_config={"linger.ms": min(50, interval * 100), "retry.backoff.ms": 1, "socket.nagle.disable": True},
    loglevel="WARNING",
)
RAW = {f"{part}_{way}": "bytes" for part in ("key", "value") for way in ("serializer", "deserializer")}
destinations = {topic: app.topic(name, **RAW) for topic, name in rules.OUTPUTS.items()}


def transport(value: bytes, state: State) -> list[rules.Output]:
    changes = rules.apply(message_context().partition, value)
    for key, row in changes.rows.items():
        state.set_bytes(key, row)
    return rules.outputs(changes)


def send(output: rules.Output) -> None:
    """Straight to the application's transactional producer, which is faster than `to_topic`."""
    topic, key, value, headers = output
    app._producer.produce(destinations[topic].name, value, key, headers)


for name in rules.INPUTS:
    app.dataframe(app.topic(name, **RAW)).apply(transport, stateful=True).update(lambda outputs: [*map(send, outputs)])

if __name__ == "__main__":
    app.run()
