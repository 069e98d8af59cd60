apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tactful
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tactful }
  endpoints:
    - port: metrics
      interval: 15s
      honorLabels: true # or the operator's own label "service" displaces Tactful's
      # The alerts, the dashboard and KEDA select by these two labels.
      relabelings:
        - { targetLabel: job, replacement: tactful }
        - { targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
