# Scales each model on its queue, since a GPU pod's CPU use says little. Needs KEDA, and monitoring.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: scaled-object.yaml
    target: { kind: HorizontalPodAutoscaler, labelSelector: tactful/role=model }
  - target: { kind: ScaledObject, name: tactful-toxicity }
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: sum(avg_over_time(tactful_queued_texts{job="tactful", component="toxicity"}[1m]))
  - target: { kind: ScaledObject, name: tactful-embedding }
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: sum(avg_over_time(tactful_queued_texts{job="tactful", component="embedding"}[1m]))
  - target: { kind: ScaledObject, name: tactful-fluency }
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: sum(avg_over_time(tactful_queued_texts{job="tactful", component="fluency"}[1m]))
  - target: { kind: ScaledObject, name: tactful-detox }
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: sum(avg_over_time(tactful_queued_texts{job="tactful", component="detox"}[1m]))
  - target: { kind: ScaledObject, name: tactful-detector }
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: sum(avg_over_time(tactful_queued_texts{job="tactful", component="detector"}[1m]))
