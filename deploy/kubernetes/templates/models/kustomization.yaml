# For a pod that runs models: it mounts their volume, and starts once they have been exported.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs: { tactful/runs-models: "true" }
    includeTemplates: true
patches:
  - path: models.yaml
    target: { kind: Deployment|Job }
  - target: { kind: Deployment|Job }
    patch: |
      - op: copy
        from: /spec/template/spec/containers/0/envFrom
        path: /spec/template/spec/initContainers/0/envFrom
      - op: copy
        from: /spec/template/spec/containers/0/securityContext
        path: /spec/template/spec/initContainers/0/securityContext
      - op: copy
        from: /spec/template/spec/containers/0/volumeMounts
        path: /spec/template/spec/initContainers/0/volumeMounts
