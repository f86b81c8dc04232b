# node-badly has no probe and no delay, is slow to listen, and trusts a PID file.
apiVersion: v1
kind: ConfigMap
metadata: { name: node }
data:
  well.js: |
    let stopping = false;
    const server = require('http').createServer((request, response) => {
      setTimeout(() => response.setHeader('Connection', stopping ? 'close' : 'keep-alive').end('hello'), 20);
    });
    server.listen(3000, () => console.log('listening'));
    process.on('SIGTERM', () => {
      stopping = true;
      server.close(() => console.log('every connection has closed'));
    });
  badly.js: |
    const fs = require('fs');
    if (fs.existsSync('/state/server.pid')) {
      console.log('/state/server.pid exists: already running');
      process.exit(1);
    }
    fs.writeFileSync('/state/server.pid', String(process.pid));
    const server = require('http').createServer((request, response) => response.end('hello'));
    setTimeout(() => server.listen(3000, () => console.log('listening')), 3000);
    process.on('SIGTERM', () => {
      console.log('exiting at once');
      process.exit();
    });
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: node-well }
spec:
  replicas: 2
  selector: { matchLabels: { app: node-well } }
  template:
    metadata: { labels: { app: node-well } }
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: node
          image: servers/node:latest
          command: [node, /code/well.js]
          ports: [{ name: http, containerPort: 3000 }]
          readinessProbe: { httpGet: { port: http }, periodSeconds: 1, timeoutSeconds: 3 }
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          volumeMounts: [{ name: code, mountPath: /code }, { name: state, mountPath: /state }]
      volumes: [{ name: code, configMap: { name: node } }, { name: state, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata: { name: node-well }
spec: { selector: { app: node-well }, ports: [{ port: 80, targetPort: http }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: node-well }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: node-well } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: node-badly }
spec:
  replicas: 1
  selector: { matchLabels: { app: node-badly } }
  template:
    metadata: { labels: { app: node-badly } }
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: node
          image: servers/node:latest
          command: [node, /code/badly.js]
          ports: [{ name: http, containerPort: 3000 }]
          volumeMounts: [{ name: code, mountPath: /code }, { name: state, mountPath: /state }]
      volumes: [{ name: code, configMap: { name: node } }, { name: state, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata: { name: node-badly }
spec: { selector: { app: node-badly }, ports: [{ port: 80, targetPort: http }] }
