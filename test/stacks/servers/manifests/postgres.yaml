# postgres-badly leaves the server behind a shell, and does not undo what fsGroup does to its folder at a second start.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres-well }
spec:
  replicas: 1
  selector: { matchLabels: { app: postgres-well } }
  serviceName: postgres-well
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
  template:
    metadata: { labels: { app: postgres-well } }
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: postgres
          image: servers/postgres:latest
          env: [{ name: PGDATA, value: /data/pg }]
          command:
            - sh
            - -c
            - test -e /data/pg/PG_VERSION || initdb --no-sync; chmod 700 /data/pg; exec postgres -h '*' -k /tmp
          readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 1, timeoutSeconds: 3 }
          volumeMounts: [{ name: data, mountPath: /data }]
---
apiVersion: v1
kind: Service
metadata: { name: postgres-well }
spec: { selector: { app: postgres-well }, ports: [{ port: 5432, targetPort: 5432 }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres-badly }
spec:
  replicas: 1
  selector: { matchLabels: { app: postgres-badly } }
  serviceName: postgres-badly
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
  template:
    metadata: { labels: { app: postgres-badly } }
    spec:
      terminationGracePeriodSeconds: 6
      securityContext: { runAsUser: 65534, fsGroup: 65534 }
      containers:
        - name: postgres
          image: servers/postgres:latest
          env: [{ name: PGDATA, value: /data/pg }]
          command:
            - sh
            - -c
            - initdb --no-sync; postgres -h '*' -k /tmp; echo ended
          readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 1, timeoutSeconds: 3 }
          volumeMounts: [{ name: data, mountPath: /data }]
---
apiVersion: v1
kind: Service
metadata: { name: postgres-badly }
spec: { selector: { app: postgres-badly }, ports: [{ port: 5432, targetPort: 5432 }] }
