apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tactful
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tactful }
  minReplicas: 1
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
  behavior:
    # A new pod takes up to a minute to get its share of calls; more pods would not help sooner.
    scaleUp:
      policies: [{ type: Percent, value: 100, periodSeconds: 60 }]
    # One at a time, so that a caller always has a pod left that it knows.
    scaleDown:
      policies: [{ type: Pods, value: 1, periodSeconds: 60 }]
