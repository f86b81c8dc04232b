# Each workload is named for the one check that it fails.
apiVersion: v1
kind: Secret
metadata: { name: login }
stringData: { password: correct-horse-battery }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: stops-on-term }
spec:
  replicas: 1
  selector: { matchLabels: { app: stops-on-term } }
  template:
    metadata: { labels: { app: stops-on-term } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command: [sh, -c, 'echo "logging in with $PASSWORD"; exec sleep infinity']
          env: [{ name: PASSWORD, valueFrom: { secretKeyRef: { name: login, key: password } } }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: rollout }
spec:
  replicas: 1
  selector: { matchLabels: { app: rollout } }
  template:
    metadata: { labels: { app: rollout } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command: [sh, -c, 'trap "exit 0" TERM; (sleep 3; exec httpd -f -p 8080 -h /tmp) & wait']
          ports: [{ containerPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata: { name: rollout }
spec: { selector: { app: rollout }, ports: [{ port: 8080 }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: drain }
spec:
  replicas: 1
  selector: { matchLabels: { app: drain } }
  template:
    metadata: { labels: { app: drain } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command: [sh, -c, 'trap "exit 0" TERM; sleep infinity & wait']
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: drain }
spec: { minAvailable: 1, selector: { matchLabels: { app: drain } } }
---
# It empties its volume as it starts, so it fails crash too.
apiVersion: apps/v1
kind: Deployment
metadata: { name: reboot }
spec:
  replicas: 1
  selector: { matchLabels: { app: reboot } }
  template:
    metadata: { labels: { app: reboot } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command: [sh, -c, 'rm -rf /data/* /data/.[a-z]*; trap "exit 0" TERM; sleep infinity & wait']
          volumeMounts: [{ name: data, mountPath: /data }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }
---
# It removes its lock on TERM, so it survives a reboot that gives it that.
apiVersion: apps/v1
kind: Deployment
metadata: { name: crash }
spec:
  replicas: 1
  selector: { matchLabels: { app: crash } }
  template:
    metadata: { labels: { app: crash } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command:
            - sh
            - -c
            - mkdir /state/lock || exit 1; trap "rmdir /state/lock; exit 0" TERM; sleep infinity & wait
          volumeMounts: [{ name: state, mountPath: /state }]
      volumes: [{ name: state, emptyDir: {} }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: namespace, finalizers: [example.com/never] }
spec:
  replicas: 1
  selector: { matchLabels: { app: namespace } }
  template:
    metadata: { labels: { app: namespace } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: podlife-witness
          command: [sh, -c, 'trap "exit 0" TERM; sleep infinity & wait']
---
# This one never starts, and must hide no verdict of the others.
apiVersion: apps/v1
kind: Deployment
metadata: { name: unstartable }
spec:
  replicas: 1
  selector: { matchLabels: { app: unstartable } }
  template:
    metadata: { labels: { app: unstartable } }
    spec:
      terminationGracePeriodSeconds: 4
      containers:
        - name: main
          image: localhost/absent:1
          imagePullPolicy: Never
          command: [sh]
