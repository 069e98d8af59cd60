apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tactful-models
spec:
  accessModes: [ReadWriteMany] # one Job writes while pods on any node read
  resources:
    requests: { storage: 10Gi }
