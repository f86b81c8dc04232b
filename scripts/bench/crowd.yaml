# Pods that no node can take, so that they weigh only on the API.
apiVersion: apps/v1
kind: Deployment
metadata: { name: crowd }
spec:
  replicas: 2000
  selector: { matchLabels: { app: crowd } }
  template:
    metadata: { labels: { app: crowd } }
    spec:
      nodeSelector: { podlife/no-such-node: 'true' }
      containers: [{ name: crowd, image: never-pulled }]
