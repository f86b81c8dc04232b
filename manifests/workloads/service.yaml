apiVersion: v1
kind: Service
metadata: { name: $name }
spec:
  clusterIP: $clusterIP
  selector: $selector
  ports: [{ port: 8080, protocol: $protocol }]
