# nginx-badly hides nginx behind a shell, and its budget never has room.
apiVersion: v1
kind: ConfigMap
metadata: { name: nginx }
data:
  nginx.conf: |
    daemon off;
    pid /tmp/nginx.pid;
    error_log stderr notice;
    events {}
    http { access_log off; server { listen 8080; return 200 hello; } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: nginx-well }
spec:
  replicas: 2
  selector: { matchLabels: { app: nginx-well } }
  template:
    metadata: { labels: { app: nginx-well } }
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: nginx
          image: servers/nginx:latest
          command: [nginx, -c, /config/nginx.conf]
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 3 }
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          volumeMounts: [{ name: config, mountPath: /config }]
      volumes: [{ name: config, configMap: { name: nginx } }]
---
apiVersion: v1
kind: Service
metadata: { name: nginx-well }
spec: { selector: { app: nginx-well }, ports: [{ port: 80, targetPort: 8080 }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: nginx-well }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: nginx-well } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: nginx-badly }
spec:
  replicas: 2
  selector: { matchLabels: { app: nginx-badly } }
  template:
    metadata: { labels: { app: nginx-badly } }
    spec:
      terminationGracePeriodSeconds: 6
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: nginx
          image: servers/nginx:latest
          command: [sh, -c, 'nginx -c /config/nginx.conf; echo ended']
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 3 }
          volumeMounts: [{ name: config, mountPath: /config }]
      volumes: [{ name: config, configMap: { name: nginx } }]
---
apiVersion: v1
kind: Service
metadata: { name: nginx-badly }
spec: { selector: { app: nginx-badly }, ports: [{ port: 80, targetPort: 8080 }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: nginx-badly }
spec: { minAvailable: 2, selector: { matchLabels: { app: nginx-badly } } }
