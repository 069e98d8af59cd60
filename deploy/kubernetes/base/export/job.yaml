apiVersion: batch/v1
kind: Job
metadata:
  name: tactful-export
spec:
  # A Job cannot be changed. This one goes away, so that the next apply can run it with new models or images.
  ttlSecondsAfterFinished: 300
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tactful
          image: tactful-export:local
          args: [export]
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { memory: 6Gi }
          volumeMounts:
            - { name: models, mountPath: /models }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: tactful-models }
