global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [/tmp/alerts.yaml]

scrape_configs:
  - job_name: tactful
    # By DNS, so that every replica of `docker compose up --scale` is found.
    dns_sd_configs:
      - names: [gateway, toxicity, embedding, fluency, detox, detector]
        type: A
        port: 9090
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: component
