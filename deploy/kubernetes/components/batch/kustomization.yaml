# An Indexed Job that moderates one file in shards. List it before gpu.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - job
