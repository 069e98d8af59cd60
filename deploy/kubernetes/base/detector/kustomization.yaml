apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../templates/model-server
nameSuffix: -detector
labels:
  - pairs: { app.kubernetes.io/component: detector }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/initContainers/0/args, value: [detector] }
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, detector] }
