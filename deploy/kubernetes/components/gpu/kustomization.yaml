# Runs the models on NVIDIA GPUs. The gateway and the export Job stay on CPU nodes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - { name: tactful-cpu, newName: tactful-cuda }
configMapGenerator:
  - name: tactful-settings
    behavior: merge
    literals: [TACTFUL_DEVICE=cuda]
patches:
  - path: pod.yaml
    target: { kind: Deployment|Job, labelSelector: tactful/runs-models }
