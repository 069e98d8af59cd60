apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-only-dns
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tactful }
  policyTypes: [Ingress, Egress]
  egress:
    # To any address, because a node's own DNS cache is not a pod.
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-gateway
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tactful, app.kubernetes.io/component: gateway }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: { tactful/client: "true" }
      ports: [{ port: 50051 }, { port: 8080 }]
  egress:
    - to:
        - podSelector:
            matchLabels: { tactful/role: model }
      ports: [{ port: 50051 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-models
spec:
  podSelector:
    matchLabels: { tactful/role: model }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: tactful, app.kubernetes.io/component: gateway }
      ports: [{ port: 50051 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactful-export
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tactful, app.kubernetes.io/component: export }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 443 }] # the model hub
