# An application that passes every check: podlife run --workload examples/shop
# podlife-witness stands for the busybox image that podlife itself uses.
apiVersion: v1
kind: ConfigMap
metadata: { name: pages }
data: { index.html: Welcome }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: front }
spec:
  replicas: 2
  selector: { matchLabels: { app: front } }
  template:
    metadata: { labels: { app: front } }
    spec:
      terminationGracePeriodSeconds: 15
      containers:
        - name: httpd
          image: podlife-witness
          # As PID 1 the shell must trap TERM, and it hears that only in `wait`. It then stops the listener, and waits for
          # the children that are still answering.
          command:
            - sh
            - -c
            - |
              trap 'kill $!; while pidof httpd >/dev/null; do sleep 0.1; done; exit 0' TERM
              httpd -f -p 8000 -h /pages & wait
          ports: [{ name: http, containerPort: 8000 }]
          readinessProbe: { httpGet: { port: http }, periodSeconds: 2, timeoutSeconds: 5 }
          # Time for every node to stop sending to it.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          volumeMounts: [{ name: pages, mountPath: /pages }]
      volumes: [{ name: pages, configMap: { name: pages } }]
---
apiVersion: v1
kind: Service
metadata: { name: front }
spec: { selector: { app: front }, ports: [{ port: 80, targetPort: http }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: front }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: front } } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: ledger }
spec:
  serviceName: ledger
  selector: { matchLabels: { app: ledger } }
  template:
    metadata: { labels: { app: ledger } }
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: writer
          image: podlife-witness
          command: [sh, -c, 'trap "exit 0" TERM; date >>/data/starts; sleep infinity & wait']
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Mi } } }
