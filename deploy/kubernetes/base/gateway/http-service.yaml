# HTTP clients and ingresses do not balance over a headless Service, so they get a cluster IP.
apiVersion: v1
kind: Service
metadata:
  name: tactful-http
spec:
  selector:
    app.kubernetes.io/name: tactful
  ports:
    - { name: http, port: 8080, targetPort: http }
