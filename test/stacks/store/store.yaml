# ledger is sound. basket saves only as it stops, and web exits at once, with no delay and no budget.
apiVersion: v1
kind: ConfigMap
metadata: { name: store }
data:
  store.js: |
    const fs = require('fs');
    const [file, isLazy] = ['/data/ids', process.argv[2] === 'lazy'];
    fs.appendFileSync(file, '');
    let ids = fs.readFileSync(file, 'utf8');
    const server = require('http').createServer(async (request, response) => {
      const id = await require('stream/consumers').text(request).catch(() => '');
      if (request.method === 'POST') ids += `${id}\n`;
      if (request.method === 'POST' && !isLazy) fs.appendFileSync(file, `${id}\n`, { flush: true });
      response.end(request.url === '/ids' ? ids : '');
    });
    server.listen(8080);
    process.on('SIGTERM', () => server.close(() => fs.writeFileSync(file, ids)));
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 10
      volumes: [{ name: uploads, persistentVolumeClaim: { claimName: uploads } }]
      containers:
        - name: httpd
          image: podlife-witness
          command: [sh, -c, 'trap "exit 0" TERM; (sleep 2; exec httpd -f -p 8080 -h /tmp) & wait']
          volumeMounts: [{ name: uploads, mountPath: /uploads }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: uploads }
spec: { accessModes: [ReadWriteMany], resources: { requests: { storage: 1Mi } } }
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
      terminationGracePeriodSeconds: 15
      volumes: [{ name: code, configMap: { name: store } }]
      containers:
        - name: store
          image: localhost/podlife/nodejs:22
          command: [node, /code/store.js]
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 3 }
          volumeMounts: [{ name: code, mountPath: /code }, { name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: basket }
spec:
  serviceName: basket
  selector: { matchLabels: { app: basket } }
  template:
    metadata: { labels: { app: basket } }
    spec:
      terminationGracePeriodSeconds: 15
      volumes: [{ name: code, configMap: { name: store } }]
      containers:
        - name: store
          image: localhost/podlife/nodejs:22
          command: [node, /code/store.js, lazy]
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 3 }
          volumeMounts: [{ name: code, mountPath: /code }, { name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec: { selector: { app: web }, ports: [{ port: 8080 }] }
---
apiVersion: v1
kind: Service
metadata: { name: ledger }
spec: { selector: { app: ledger }, ports: [{ port: 8080 }] }
---
apiVersion: v1
kind: Service
metadata: { name: basket }
spec: { selector: { app: basket }, ports: [{ port: 8080 }] }
