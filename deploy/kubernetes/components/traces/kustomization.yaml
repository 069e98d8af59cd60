# Sends traces to an OpenTelemetry collector in the namespace "monitoring".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: tactful
resources:
  - network-policy.yaml
configMapGenerator:
  - name: tactful-settings
    behavior: merge
    literals: [TACTFUL_OTLP_ENDPOINT=http://otel-collector.monitoring.svc:4318]
