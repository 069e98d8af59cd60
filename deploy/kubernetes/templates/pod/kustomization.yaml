# What every pod has, whether it serves or runs a Job: the settings, and the restricted security level.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: { kind: Deployment|Job }
