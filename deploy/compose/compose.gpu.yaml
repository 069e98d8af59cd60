# On top of compose.yaml: the five models share the machine's first GPU.
x-gpu: &gpu
  build: { target: cuda }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  export:
    command: [export, --device, cuda]
  toxicity: *gpu
  embedding: *gpu
  fluency: *gpu
  detox: *gpu
  detector: *gpu
