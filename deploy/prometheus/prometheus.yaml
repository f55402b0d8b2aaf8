# The alerts expect all processes of one installation in one job, whose name begins with "heatlog".
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: heatlog
    static_configs:
      - targets: ["127.0.0.1:8080"]
