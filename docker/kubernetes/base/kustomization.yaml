apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
labels:
  - pairs:
      app.kubernetes.io/name: footgauge
images:
  - name: footgauge
    newName: registry.example/footgauge  # Where you pushed the image.
    newTag: 0.1.0
