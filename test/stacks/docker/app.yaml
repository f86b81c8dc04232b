# Its image has no tag, so left to itself the kubelet would ask the registry at every start.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: { app: app }
  template:
    metadata:
      labels: { app: app }
    spec:
      containers:
        - name: app
          image: localhost:5000/app
          command: [sh, -c, 'trap "exit 0" TERM; sleep 3600 & wait']
