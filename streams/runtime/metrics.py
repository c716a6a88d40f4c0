"""The worker's metrics."""

from prometheus_client import Counter, Gauge, Histogram

_LANE = ["domain", "partition"]

INPUTS = Counter("taskyard_inputs", "Input records read.", ["topic"])
FORWARDED = Counter("taskyard_forwarded", "Inputs that came to the wrong partition and were sent on.", ["topic"])
DEAD_LETTERS = Counter("taskyard_dead_letters", "Inputs that could not be processed.", ["topic", "cause"])
TIMERS_FIRED = Counter("taskyard_timers_fired", "Deadlines that fell due.", ["domain"])
REOPENINGS = Counter("taskyard_partition_reopenings", "Partitions restored anew after a failure.", ["domain"])
DATA_LOSSES = Counter("taskyard_data_losses", "Times that Kafka no longer had records that were needed.", ["topic"])
COMMIT_SECONDS = Histogram("taskyard_commit_seconds", "Time per transaction.", ["domain"])
LAG = Gauge("taskyard_partition_lag", "Input offsets not yet read.", _LANE)
STALLED = Gauge("taskyard_partition_stalled_seconds", "How long inputs have waited with none being read.", _LANE)
ROWS = Gauge("taskyard_partition_rows", "Rows in the live table.", _LANE)
TIMERS = Gauge("taskyard_partition_timers", "Pending timers.", _LANE)

PER_LANE = (LAG, STALLED, ROWS, TIMERS)
