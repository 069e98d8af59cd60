apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: tactful-gateway
spec:
  secretName: tactful-gateway-tls
  dnsNames:
    - tactful-gateway
    - tactful-gateway.tactful.svc
    - tactful-http-gateway
    - tactful-http-gateway.tactful.svc
    - localhost # for kubectl port-forward
  usages: [digital signature, server auth, client auth]
  privateKey: { algorithm: ECDSA, rotationPolicy: Always }
  issuerRef: { name: tactful-ca }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: tactful-models
spec:
  secretName: tactful-models-tls
  dnsNames: [tactful-toxicity, tactful-embedding, tactful-fluency, tactful-detox, tactful-detector]
  usages: [digital signature, server auth] # so that one service cannot call another
  privateKey: { algorithm: ECDSA, rotationPolicy: Always }
  issuerRef: { name: tactful-ca }
