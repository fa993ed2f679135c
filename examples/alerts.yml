# Prometheus rules for what ingest.http.port serves at /metrics. Scrape every instance, under a job name of its group's own.
# A table moves between instances, so each rule takes it by its job and its name alone.
groups:
  - name: lakeward
    rules:
      - alert: LakewardDown
        expr: absent(lakeward_ready) or max by (job) (lakeward_ready) == 0 or (count by (job) (max_over_time(lakeward_ready[1d])) unless count by (job) (lakeward_ready))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No instance is ready; see their logs
      - alert: LakewardTablesWithoutInstance
        expr: min by (job) (lakeward_tables_configured) - sum by (job) (lakeward_tables) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No instance runs {{ $value }} of the tables; see their logs"
      - alert: LakewardTableFailed
        expr: max by (job, table) (lakeward_state == 3 or lakeward_state == 4)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} has failed or stopped; the status page says why"
      - alert: LakewardTableStalled
        expr: max by (job, table) (lakeward_state == 7)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} makes no progress; the status page names what it waits for"
      - alert: LakewardTableStale
        expr: max by (job, table) (lakeward_staleness_seconds > 1800 unless lakeward_state == 6)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} lacks records that are over 30 minutes old"
      - alert: LakewardTableLeftPaused
        expr: max by (job, table) (lakeward_state_age_seconds > 86400 and lakeward_state == 6)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has been paused for a day; resume it before Kafka's retention passes its position"
      - alert: LakewardTableInDoubt
        expr: max by (job, table) (lakeward_doubts) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} may differ from its source; run audit --source"
      - alert: LakewardDeadLetters
        expr: sum by (job, table) (increase(lakeward_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has set records aside; run letters"
