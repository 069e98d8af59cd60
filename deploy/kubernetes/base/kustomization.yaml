# Needs the Secret tactful-keys, with the entries "users" and "gateway". See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tactful
resources:
  - namespace.yaml
  - network-policies.yaml
  - export
  - gateway
  - toxicity
  - embedding
  - fluency
  - detox
  - detector
labels:
  - pairs: { app.kubernetes.io/name: tactful }
    includeTemplates: true
configMapGenerator:
  - name: tactful-settings
    literals:
      - TACTFUL_CONFIG=/etc/tactful/tactful.toml
      - TACTFUL_CACHE_DIR=/models
      - TACTFUL_HOST=0.0.0.0
      - TACTFUL_PORT=50051
      - TACTFUL_METRICS_PORT=9090
      - TACTFUL_LOG_FORMAT=json
  - name: tactful-config
    files: [tactful.toml]
