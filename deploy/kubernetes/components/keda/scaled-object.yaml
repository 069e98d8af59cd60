# Turns a HorizontalPodAutoscaler into a ScaledObject with the same target, bounds and pace.
- { op: replace, path: /apiVersion, value: keda.sh/v1alpha1 }
- { op: replace, path: /kind, value: ScaledObject }
- { op: move, from: /spec/minReplicas, path: /spec/minReplicaCount }
- { op: move, from: /spec/maxReplicas, path: /spec/maxReplicaCount }
- { op: add, path: /spec/advanced, value: { horizontalPodAutoscalerConfig: {} } }
- { op: move, from: /spec/behavior, path: /spec/advanced/horizontalPodAutoscalerConfig/behavior }
- { op: remove, path: /spec/metrics }
# KEDA takes over the autoscaler of this name, if an earlier apply made one.
- { op: copy, from: /metadata/name, path: /spec/advanced/horizontalPodAutoscalerConfig/name }
- { op: add, path: /metadata/annotations/scaledobject.keda.sh~1transfer-hpa-ownership, value: "true" }
- op: add
  path: /spec/triggers
  value:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        threshold: "256" # waiting texts for each pod
        ignoreNullValues: "false" # or missing metrics would read as an empty queue
