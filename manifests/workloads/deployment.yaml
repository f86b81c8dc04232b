apiVersion: apps/v1
kind: Deployment
metadata: { name: $name }
spec:
  replicas: $replicas
  selector: { matchLabels: $selector }
  strategy:
    rollingUpdate: { maxSurge: 100%, maxUnavailable: 0 }
  template: $template
