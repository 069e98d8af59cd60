# TLS on the gateway's ports, and mutual TLS between it and the services. Needs cert-manager.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: tactful
resources:
  - authority.yaml
  - certificates.yaml
patches:
  - path: server.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/name=tactful }
  - path: gateway.yaml
    target: { kind: Deployment, name: tactful-gateway }
  - path: model-server.yaml
    target: { kind: Deployment, labelSelector: tactful/role=model }
