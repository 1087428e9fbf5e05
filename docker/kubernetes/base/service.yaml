apiVersion: v1
kind: Service
metadata:
  name: footgauge
spec:
  selector:
    app.kubernetes.io/name: footgauge
  ports:
    - name: http
      port: 80
      targetPort: http
