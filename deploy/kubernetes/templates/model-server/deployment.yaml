apiVersion: apps/v1
kind: Deployment
metadata:
  name: tactful
spec:
  template:
    spec:
      containers:
        - name: tactful
          env:
            - name: TACTFUL_API_KEYS__GATEWAY__KEY
              valueFrom:
                secretKeyRef: { name: tactful-keys, key: gateway }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            # The CPU limit also sets the number of threads.
            limits: { cpu: "2", memory: 2Gi }
