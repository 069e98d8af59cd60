# An authority of Tactful's own, because the services accept every client certificate that it signs.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: tactful-self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: tactful-ca
spec:
  isCA: true
  commonName: Tactful CA
  secretName: tactful-ca
  duration: 87600h
  # Certificates from before and after a renewal must trust each other.
  privateKey: { algorithm: ECDSA, rotationPolicy: Never }
  issuerRef: { name: tactful-self-signed }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: tactful-ca
spec:
  ca: { secretName: tactful-ca }
