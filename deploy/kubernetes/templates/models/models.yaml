apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        # This image cannot export, so the command succeeds only once the export Job has done the work.
        - name: wait-for-models
          image: tactful-cpu:local
          command: [sh, -c, 'trap "exit 1" TERM; until tactful export "$@"; do sleep 10; done', wait]
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
      containers:
        - name: tactful
          image: tactful-cpu:local
          volumeMounts:
            - { name: models, mountPath: /models, readOnly: true }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: tactful-models }
