# The network on an NVIDIA GPU. The rest of each scan still runs on the CPU, so the autoscaler stays as it is.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: deployment.yaml
images:
  - name: registry.example/footgauge  # As in the base.
    newTag: 0.1.0-gpu
