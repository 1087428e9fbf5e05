apiVersion: apps/v1
kind: Deployment
metadata:
  name: footgauge
spec:
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: footgauge
          env:
            # Refuses to start, rather than run on the CPU unnoticed.
            - name: FOOTGAUGE_DEVICE
              value: cuda
          resources:
            requests:
              memory: 4Gi  # Each worker has its own CUDA context.
            limits:
              memory: 6Gi
              nvidia.com/gpu: 1
