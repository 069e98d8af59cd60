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
            - { name: TACTFUL_TLS__CERT, value: /tls/tls.crt }
            - { name: TACTFUL_TLS__KEY, value: /tls/tls.key }
          volumeMounts:
            - { name: tls, mountPath: /tls, readOnly: true }
