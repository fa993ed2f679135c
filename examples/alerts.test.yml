# promtool test rules examples/alerts.test.yml
# A check that lists no alerts expects none.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: One instance that is not ready is no alarm, and all are
    interval: 1m
    input_series:
      - series: 'lakeward_ready{job="lake", instance="a"}'
        values: '0x30'
      - series: 'lakeward_ready{job="lake", instance="b"}'
        values: '1x10 0x20'
    alert_rule_test:
      - eval_time: 10m
        alertname: LakewardDown
      - eval_time: 20m
        alertname: LakewardDown
        exp_alerts:
          - exp_labels: {job: lake, severity: critical}
            exp_annotations: {summary: "No instance is ready; see their logs"}
  - name: A failover is no alarm, and tables that nobody takes are
    interval: 1m
    input_series:
      - series: 'lakeward_tables_configured{job="lake", instance="a"}'
        values: '4x30'
      - series: 'lakeward_tables{job="lake", instance="a"}'
        values: '2 2 4x10 3x18'
    alert_rule_test:
      - eval_time: 6m
        alertname: LakewardTablesWithoutInstance
      - eval_time: 25m
        alertname: LakewardTablesWithoutInstance
        exp_alerts:
          - exp_labels: {job: lake, severity: critical}
            exp_annotations: {summary: "No instance runs 1 of the tables; see their logs"}
  - name: States
    interval: 1m
    input_series:
      - series: 'lakeward_state{job="lake", instance="a", table="db.well"}'
        values: '1x10'
      - series: 'lakeward_state{job="lake", instance="a", table="db.retrying"}'
        values: '2x10'
      - series: 'lakeward_state{job="lake", instance="a", table="db.stopped"}'
        values: '4x10'
      - series: 'lakeward_state{job="lake", instance="a", table="db.stalled"}'
        values: '7x10'
    alert_rule_test:
      - eval_time: 8m
        alertname: LakewardTableFailed
        exp_alerts:
          - exp_labels: {job: lake, table: db.stopped, severity: critical}
            exp_annotations: {summary: "db.stopped has failed or stopped; the status page says why"}
      - eval_time: 2m
        alertname: LakewardTableStalled
      - eval_time: 8m
        alertname: LakewardTableStalled
        exp_alerts:
          - exp_labels: {job: lake, table: db.stalled, severity: warning}
            exp_annotations: {summary: "db.stalled makes no progress; the status page names what it waits for"}
  - name: A paused table may be stale, but not for good
    interval: 1m
    input_series:
      - series: 'lakeward_state{job="lake", instance="a", table="db.behind"}'
        values: '1x5'
      - series: 'lakeward_staleness_seconds{job="lake", instance="a", table="db.behind"}'
        values: '2000x5'
      - series: 'lakeward_state_age_seconds{job="lake", instance="a", table="db.behind"}'
        values: '90000x5'
      - series: 'lakeward_state{job="lake", instance="a", table="db.paused"}'
        values: '6x5'
      - series: 'lakeward_staleness_seconds{job="lake", instance="a", table="db.paused"}'
        values: '90000x5'
      - series: 'lakeward_state_age_seconds{job="lake", instance="a", table="db.paused"}'
        values: '90000x5'
    alert_rule_test:
      - eval_time: 3m
        alertname: LakewardTableStale
        exp_alerts:
          - exp_labels: {job: lake, table: db.behind, severity: warning}
            exp_annotations: {summary: "db.behind lacks records that are over 30 minutes old"}
      - eval_time: 3m
        alertname: LakewardTableLeftPaused
        exp_alerts:
          - exp_labels: {job: lake, table: db.paused, severity: warning}
            exp_annotations: {summary: "db.paused has been paused for a day; resume it before Kafka's retention passes its position"}
  - name: Doubts, and new dead letters
    interval: 1m
    input_series:
      - series: 'lakeward_doubts{job="lake", instance="a", table="db.t"}'
        values: '1x40'
      - series: 'lakeward_doubts{job="lake", instance="a", table="db.well"}'
        values: '0x40'
      - series: 'lakeward_dead_letters_total{job="lake", instance="a", table="db.t"}'
        values: '0 0 3x38'
    alert_rule_test:
      - eval_time: 5m
        alertname: LakewardTableInDoubt
        exp_alerts:
          - exp_labels: {job: lake, table: db.t, severity: warning}
            exp_annotations: {summary: "db.t may differ from its source; run audit --source"}
      - eval_time: 5m
        alertname: LakewardDeadLetters
        exp_alerts:
          - exp_labels: {job: lake, table: db.t, severity: warning}
            exp_annotations: {summary: "db.t has set records aside; run letters"}
      - eval_time: 30m
        alertname: LakewardDeadLetters
