# Scraping, alerts and a dashboard. Needs the Prometheus Operator, with Prometheus in the namespace "monitoring".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: tactful
resources:
  - service-monitor.yaml
  - alerts.yaml
  - network-policy.yaml
configMapGenerator:
  - name: tactful-dashboard
    files: [tactful.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: "1" } # what Grafana's sidecar looks for
