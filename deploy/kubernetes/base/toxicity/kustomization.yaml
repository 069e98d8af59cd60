apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../templates/model-server
nameSuffix: -toxicity
labels:
  - pairs: { app.kubernetes.io/component: toxicity }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/initContainers/0/args, value: [toxicity] }
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, toxicity] }
  # Verdicts outlive any other model, but not this one.
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 2 }
