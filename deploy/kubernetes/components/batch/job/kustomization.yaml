apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tactful
resources:
  - volume.yaml
  - job.yaml
components:
  - ../../../templates/pod
  - ../../../templates/models
labels:
  - pairs: { app.kubernetes.io/name: tactful, app.kubernetes.io/component: batch }
    includeTemplates: true
