apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: footgauge
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: footgauge
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60  # Room for a burst while new pods start.
