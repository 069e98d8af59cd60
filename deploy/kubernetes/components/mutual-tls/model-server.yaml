apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: tactful
          env:
            - { name: TACTFUL_TLS__CLIENT_CA, value: /tls/ca.crt }
      volumes:
        - name: tls
          secret: { secretName: tactful-models-tls }
