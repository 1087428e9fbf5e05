apiVersion: apps/v1
kind: Deployment
metadata:
  name: footgauge
spec:
  # No `replicas`: the autoscaler owns the count.
  selector:
    matchLabels:
      app.kubernetes.io/name: footgauge
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 25%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: footgauge
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      # Otherwise a Service named footgauge would set FOOTGAUGE_PORT to its own URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Over the drain and the upload, queue and scan timeouts together.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: footgauge
      containers:
        - name: footgauge
          image: footgauge
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: FOOTGAUGE_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: footgauge
                  key: api-keys
            # Traffic still arrives for a moment after a pod is told to stop.
            - name: FOOTGAUGE_DRAIN_S
              value: "10"
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              cpu: "2"  # Sets the number of workers.
              memory: 3Gi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 2
