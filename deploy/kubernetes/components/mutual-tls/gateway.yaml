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
            - { name: TACTFUL_CLIENT__CA, value: /tls/ca.crt }
            - { name: TACTFUL_CLIENT__CERT, value: /tls/tls.crt }
            - { name: TACTFUL_CLIENT__KEY, value: /tls/tls.key }
      volumes:
        - name: tls
          secret: { secretName: tactful-gateway-tls }
