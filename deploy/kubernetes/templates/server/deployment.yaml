apiVersion: apps/v1
kind: Deployment
metadata:
  name: tactful
spec:
  # No replicas here: each apply would undo the autoscaler's work.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # Callers find pods by DNS, whose answers last up to 30 s. An old pod stays until the new one can be found.
  minReadySeconds: 35
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tactful
  template:
    metadata:
      labels: *labels
    spec:
      terminationGracePeriodSeconds: 30 # longer than the preStop sleep and shutdown_seconds together
      topologySpreadConstraints:
        - &spread
          topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *labels }
          matchLabelKeys: [pod-template-hash]
        - <<: *spread
          topologyKey: topology.kubernetes.io/zone
      containers:
        - name: tactful
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          # The kubelet's gRPC probe cannot use TLS. The metrics port stays plain HTTP and needs no key.
          startupProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            timeoutSeconds: 5
          lifecycle:
            # SIGTERM stops new calls at once, so the pod leaves its Services first.
            preStop:
              sleep: { seconds: 5 }
