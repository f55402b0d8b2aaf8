groups:
  - name: heatlog
    rules:
      - alert: HeatlogDown
        expr: up{job=~"heatlog.*"} == 0 or absent(up{job=~"heatlog.*"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: heatlog {{ $labels.instance }} cannot be scraped.

      # Every role measures these, so ingest reports them when no processor is left to.
      - alert: HeatlogProcessingStopped
        expr: max by (job) (heatlog_partitions{state="absent"}) > 0 and max by (job) (heatlog_lag_records) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Beacons are waiting, and {{ $value }} partitions have no processor that answers.

      - alert: HeatlogPartitionHalted
        expr: max by (job) (heatlog_partitions{state="halted"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} partitions have halted. `heatlog status` says why."

      - alert: HeatlogLagging
        expr: max by (job) (heatlog_lag_seconds) > 60
        for: 4m
        labels: { severity: warning }
        annotations:
          summary: The maps are {{ $value | humanizeDuration }} behind the journal.

      - alert: HeatlogJournalUnreachable
        expr: heatlog_journal_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach the journal."

      - alert: HeatlogStoreUnreachable
        expr: heatlog_store_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store."

      # The tracker gives up after five minutes, so this has to fire sooner.
      - alert: HeatlogBeaconsTurnedAway
        expr: sum by (job, reason) (rate(heatlog_ingest_refused_total{reason=~"unavailable|overloaded"}[1m])) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Beacons are answered with 503 ({{ $labels.reason }}).

      - alert: HeatlogConnectionsRefused
        expr: rate(heatlog_connections_refused_total[1m]) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is at its limit of connections."

      - alert: HeatlogFlushesFailing
        expr: rate(heatlog_flush_failures_total[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot write its deltas to the store."

      - alert: HeatlogChoreFailing
        expr: sum by (job, chore) (rate(heatlog_chore_failures_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The chore "{{ $labels.chore }}" keeps failing.

      # Keep this above the archive's interval, and well below the topic's retention.
      - alert: HeatlogArchiveBehind
        expr: time() - max by (job) (heatlog_archive_last_success_timestamp_seconds) > 6 * 3600
        labels: { severity: warning }
        annotations:
          summary: Nothing has been archived for {{ $value | humanizeDuration }}.

      - alert: HeatlogRecordsDropped
        expr: sum by (job, outcome) (increase(heatlog_folded_total{outcome=~"garbage|unknown_site|bad_url|bad_time"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The journal holds records that cannot be counted ({{ $labels.outcome }}).

      - alert: HeatlogQueriesFailing
        expr: >
          sum by (job) (rate(heatlog_api_requests_total{status=~"5.."}[5m]))
          / sum by (job) (rate(heatlog_api_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the API's answers are errors."

      # Some 40 GB of requests a day. A flood is spread over all ingest processes.
      - alert: HeatlogSiteFlooding
        expr: sum by (job) (heatlog_ingest_busiest_site_bytes_per_second) > 500000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One site sends {{ $value | humanize }}B a second.

      # Embedded, heatlog reports its own disk. For those of Kafka and MongoDB, this reads node_exporter.
      - alert: HeatlogDiskFilling
        expr: >
          (
            node_filesystem_avail_bytes{fstype=~"ext4|xfs|btrfs|zfs"} / node_filesystem_size_bytes < 0.1
            or predict_linear(node_filesystem_avail_bytes{fstype=~"ext4|xfs|btrfs|zfs"}[1h], 24 * 3600) < 0
          )
          and node_filesystem_readonly == 0
          or heatlog_disk_free_bytes / heatlog_disk_size_bytes < 0.1
          or predict_linear(heatlog_disk_free_bytes[1h], 24 * 3600) < 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The disk {{ $labels.mountpoint }} on {{ $labels.instance }} is nearly full, or will be within a day."
