apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - volume.yaml
  - job.yaml
components:
  - ../../templates/pod
labels:
  - pairs: { app.kubernetes.io/component: export }
    includeTemplates: true
