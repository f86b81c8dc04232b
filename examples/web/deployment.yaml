# Your own Deployment goes here. The image `podlife-witness` stands for the run's busybox, so that this one runs anywhere.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      terminationGracePeriodSeconds: 15
      containers:
        - name: web
          image: podlife-witness
          imagePullPolicy: IfNotPresent
          command: [sh, -c, 'trap exit TERM; echo hello >/tmp/index.html; httpd -f -p 8080 -h /tmp & wait']
          readinessProbe:
            httpGet: { path: /, port: 8080 }
            periodSeconds: 2
            timeoutSeconds: 5
          lifecycle:
            # Without this the pod stops while the Service still sends it requests.
            preStop: { exec: { command: [sleep, '10'] } }
