# Alert rules for Prometheus. Scrape /metrics of every worker, bridge and sink in a job named taskyard.
# With TASKYARD_TOKENS set, give the job a token that has the right read, as `authorization.credentials_file`.
#
# A counter appears with its first count, which increase() cannot see. So the rules on rare events also fire when a
# series is new.
groups:
  - name: taskyard
    rules:
      - alert: TaskyardRoleDown
        expr: up{job="taskyard"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: TaskyardNotReady
        expr: taskyard_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.part }} of {{ $labels.instance }} cannot do its work. Its /readyz says why."

      - alert: TaskyardPartitionStalled
        expr: taskyard_partition_stalled_seconds > 60
        labels: {severity: critical}
        annotations:
          summary: "Inputs of {{ $labels.domain }} partition {{ $labels.partition }} wait, and none is being read."

      - alert: TaskyardInputsLost
        expr: |
          increase(taskyard_data_losses_total[1h]) > 0
            or (taskyard_data_losses_total > 0 unless taskyard_data_losses_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: "Kafka no longer had records of {{ $labels.topic }} that a worker needed."

      - alert: TaskyardAcsNotAnswering
        expr: |
          sum by (acs) (rate(taskyard_acs_calls_total{outcome=~"NOT_TAKEN|NO_ANSWER"}[5m]))
            / sum by (acs) (rate(taskyard_acs_calls_total[5m])) > 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Most calls to the ACS {{ $labels.acs }} get no answer or are turned away."

      - alert: TaskyardWorkerBehind
        expr: sum by (domain) (taskyard_partition_lag) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} inputs of {{ $labels.domain }} wait. Add a worker."

      - alert: TaskyardIncidentsOpen
        expr: max by (cause) (taskyard_incidents_open) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} incidents ({{ $labels.cause }}) wait for a person. The console shows them."

      - alert: TaskyardDeadLetters
        expr: max by (cause) (taskyard_dead_letters_waiting) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} records could not be processed ({{ $labels.cause }}). The console shows them."

      - alert: TaskyardSinkBehind
        expr: sum(taskyard_sink_lag) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Searches and the console are behind. Tasks and orders are not held up."

      - alert: TaskyardHistoryLost
        expr: |
          increase(taskyard_sink_missed_offsets_total[1h]) > 0
            or (taskyard_sink_missed_offsets_total > 0 unless taskyard_sink_missed_offsets_total offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "Kafka deleted records of {{ $labels.topic }} before the sink had stored them."

      - alert: TaskyardRedisViewFailing
        expr: taskyard_redis_view_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Redis cannot be kept current, so cleaners' queues are read from Postgres."

      - alert: TaskyardCallsFailing
        expr: |
          sum by (instance) (rate(taskyard_http_calls_total{status=~"429|5..", route!="GET /readyz"}[5m]))
            / sum by (instance) (rate(taskyard_http_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the HTTP calls to {{ $labels.instance }} fail or are turned away."
