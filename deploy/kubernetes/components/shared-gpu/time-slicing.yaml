# For NVIDIA's device plugin. It belongs in the GPU operator's namespace, so it is applied by itself.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tactful-time-slicing
data:
  # Twelve slices hold the six pods of the smallest deployment, and their successors during an update.
  tactful: |
    version: v1
    sharing:
      timeSlicing:
        renameByDefault: true
        resources:
          - name: nvidia.com/gpu
            replicas: 12
