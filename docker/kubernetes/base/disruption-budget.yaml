apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: footgauge
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: footgauge
