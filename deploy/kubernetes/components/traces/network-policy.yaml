apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-traces
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tactful }
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 4318 }]
