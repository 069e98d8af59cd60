apiVersion: v1
kind: Service
metadata:
  name: tactful
spec:
  # Headless, so that a gRPC client sees every pod. A cluster IP would pin its one connection to one pod.
  clusterIP: None
  selector:
    app.kubernetes.io/name: tactful
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
    - { name: metrics, port: 9090, targetPort: metrics }
