apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-metrics
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tactful }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 9090 }]
