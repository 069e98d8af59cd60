apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tactful-batch
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
