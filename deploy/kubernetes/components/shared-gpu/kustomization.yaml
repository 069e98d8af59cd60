# After gpu: each pod asks for a time slice of a card. The device plugin needs time-slicing.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment|Job, labelSelector: tactful/runs-models }
    patch: |
      - op: move
        from: /spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu
        path: /spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu.shared
