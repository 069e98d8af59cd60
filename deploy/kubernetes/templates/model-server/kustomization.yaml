# A server for one model, which only the gateway may call.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../server
components:
  - ../models
labels:
  - pairs: { tactful/role: model }
    includeTemplates: true
patches:
  - path: deployment.yaml
