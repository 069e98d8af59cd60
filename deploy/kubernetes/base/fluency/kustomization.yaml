apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../templates/model-server
nameSuffix: -fluency
labels:
  - pairs: { app.kubernetes.io/component: fluency }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/initContainers/0/args, value: [fluency] }
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, fluency] }
