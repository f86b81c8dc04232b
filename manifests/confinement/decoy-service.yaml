apiVersion: v1
kind: Service
metadata: { name: $name }
spec:
  selector: $labels
  ports: [{ name: open, port: 8080 }, { name: barred, port: 8081 }]
