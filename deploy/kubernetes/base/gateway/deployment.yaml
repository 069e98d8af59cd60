apiVersion: apps/v1
kind: Deployment
metadata:
  name: tactful
spec:
  template:
    spec:
      containers:
        - name: tactful
          image: tactful-gateway:local
          args: [serve, gateway]
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: TACTFUL_HTTP_PORT, value: "8080" }
            - { name: TACTFUL_TOXICITY__ADDRESS, value: "dns:///tactful-toxicity:50051" }
            - { name: TACTFUL_EMBEDDING__ADDRESS, value: "dns:///tactful-embedding:50051" }
            - { name: TACTFUL_FLUENCY__ADDRESS, value: "dns:///tactful-fluency:50051" }
            - { name: TACTFUL_DETOX__ADDRESS, value: "dns:///tactful-detox:50051" }
            - { name: TACTFUL_DETECTOR__ADDRESS, value: "dns:///tactful-detector:50051" }
            - name: TACTFUL_API_KEYS__USERS__KEY
              valueFrom:
                secretKeyRef: { name: tactful-keys, key: users }
            - name: TACTFUL_CLIENT__API_KEY
              valueFrom:
                secretKeyRef: { name: tactful-keys, key: gateway }
          resources:
            # One event loop does the work, so add pods, not cores.
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 1Gi }
