# promtool test rules alerts.test.yaml. Each check lists all the alerts that fire at its time.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a healthy installation with bots, retries and a slowly filling disk
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_partitions{job="heatlog", state="following"}', values: 4x240 }
      - { series: 'heatlog_partitions{job="heatlog", state="absent"}', values: 0x240 }
      - { series: 'heatlog_lag_records{job="heatlog"}', values: 30x240 }
      - { series: 'heatlog_lag_seconds{job="heatlog"}', values: 0.2x240 }
      - { series: 'heatlog_journal_up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_store_up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_ingest_refused_total{job="heatlog", reason="bot"}', values: 0+50x240 }
      - { series: 'heatlog_folded_total{job="heatlog", outcome="repeat"}', values: 0+5x240 }
      - { series: 'heatlog_api_requests_total{job="heatlog", status="401"}', values: 0+5x240 }
      - { series: 'heatlog_ingest_busiest_site_bytes_per_second{job="heatlog"}', values: 20000x240 }
      - { series: 'node_filesystem_avail_bytes{fstype="ext4"}', values: 50000-1x240 }
      - { series: 'node_filesystem_size_bytes{fstype="ext4"}', values: 100000x240 }
      - { series: 'node_filesystem_readonly{fstype="ext4"}', values: 0x240 }
    promql_expr_test:
      - expr: &firing group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples: []

  - name: processing stops while ingest is up
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_partitions{job="heatlog", state="absent"}', values: 0 0 4x30 }
      - { series: 'heatlog_lag_records{job="heatlog"}', values: 0 0 100+100x30 }
      - { series: 'heatlog_lag_seconds{job="heatlog"}', values: 0 0 30+30x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 3m30s
        exp_samples:
          - { labels: '{alertname="HeatlogProcessingStopped"}', value: 1 }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="HeatlogProcessingStopped"}', value: 1 }
          - { labels: '{alertname="HeatlogLagging"}', value: 1 }

  - name: a rebalance and a short outage pass
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_partitions{job="heatlog", state="absent"}', values: 0 2 2 0x10 }
      - { series: 'heatlog_lag_records{job="heatlog"}', values: 0 500 900 20x10 }
      - { series: 'heatlog_ingest_refused_total{job="heatlog", reason="unavailable"}', values: 0 40 80x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples: []

  - name: a partition halts
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_partitions{job="heatlog", state="halted"}', values: 1x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="HeatlogPartitionHalted"}', value: 1 }

  - name: a process is down
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 0x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="HeatlogDown"}', value: 1 }

  - name: no process is found
    interval: 30s
    input_series:
      - { series: 'up{job="other"}', values: 1x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="HeatlogDown"}', value: 1 }

  - name: Kafka is down
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_journal_up{job="heatlog"}', values: 0x10 }
      - { series: 'heatlog_ingest_refused_total{job="heatlog", reason="unavailable"}', values: 0+10x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="HeatlogJournalUnreachable"}', value: 1 }
          - { labels: '{alertname="HeatlogBeaconsTurnedAway"}', value: 1 }

  - name: MongoDB is down
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_store_up{job="heatlog"}', values: 0x30 }
      - { series: 'heatlog_flush_failures_total{job="heatlog"}', values: 0+3x30 }
      - { series: 'heatlog_api_requests_total{job="heatlog", status="503"}', values: 0+9x30 }
      - { series: 'heatlog_api_requests_total{job="heatlog", status="200"}', values: 0+1x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="HeatlogStoreUnreachable"}', value: 1 }
          - { labels: '{alertname="HeatlogFlushesFailing"}', value: 1 }
          - { labels: '{alertname="HeatlogQueriesFailing"}', value: 1 }

  - name: one record is garbage
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_folded_total{job="heatlog", outcome="garbage"}', values: 0 0 1x60 }
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="HeatlogRecordsDropped"}', value: 1 }
      - expr: *firing
        eval_time: 20m
        exp_samples: []

  - name: one site floods two ingest processes
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_ingest_busiest_site_bytes_per_second{job="heatlog", instance="a"}', values: 300000x30 }
      - { series: 'heatlog_ingest_busiest_site_bytes_per_second{job="heatlog", instance="b"}', values: 300000x30 }
      - { series: 'heatlog_connections_refused_total{job="heatlog"}', values: 0+7x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - { labels: '{alertname="HeatlogSiteFlooding"}', value: 1 }
          - { labels: '{alertname="HeatlogConnectionsRefused"}', value: 1 }

  - name: a disk with room fills fast
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'node_filesystem_avail_bytes{fstype="ext4"}', values: 80000-100x240 }
      - { series: 'node_filesystem_size_bytes{fstype="ext4"}', values: 100000x240 }
      - { series: 'node_filesystem_readonly{fstype="ext4"}', values: 0x240 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="HeatlogDiskFilling"}', value: 1 }

  - name: a disk is nearly full
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'node_filesystem_avail_bytes{fstype="ext4"}', values: 5000x240 }
      - { series: 'node_filesystem_size_bytes{fstype="ext4"}', values: 100000x240 }
      - { series: 'node_filesystem_readonly{fstype="ext4"}', values: 0x240 }
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="HeatlogDiskFilling"}', value: 1 }

  - name: an embedded disk is nearly full, with no node_exporter
    interval: 30s
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x240 }
      - { series: 'heatlog_disk_free_bytes{job="heatlog"}', values: 5000x240 }
      - { series: 'heatlog_disk_size_bytes{job="heatlog"}', values: 100000x240 }
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="HeatlogDiskFilling"}', value: 1 }

  - name: the archive is out of reach
    interval: 1m
    input_series:
      - { series: 'up{job="heatlog"}', values: 1x400 }
      - { series: 'heatlog_archive_last_success_timestamp_seconds{job="heatlog"}', values: 0x400 }
      - { series: 'heatlog_chore_failures_total{job="heatlog", chore="archive"}', values: 1+6x400 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="HeatlogChoreFailing"}', value: 1 }
      - expr: *firing
        eval_time: 365m
        exp_samples:
          - { labels: '{alertname="HeatlogChoreFailing"}', value: 1 }
          - { labels: '{alertname="HeatlogArchiveBehind"}', value: 1 }
