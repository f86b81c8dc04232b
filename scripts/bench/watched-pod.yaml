# A pod of about the size of a real application's. No kubelet runs it.
apiVersion: v1
kind: Pod
metadata:
  namespace: default
  labels: { pod-template-hash: 5d9c7b8f64, tier: backend, team: checkout, version: 1.42.0 }
  annotations:
    { prometheus.io/scrape: 'true', prometheus.io/port: '9090', checksum/config: 0f3a9c1d7e5b2a4c6d8e0f1a3b5c7d9e }
spec:
  containers:
    - name: app
      image: registry.example/shop/app:1.42.0
      args: [--listen=:8080, --metrics=:9090, --config=/etc/app/config.yaml]
      ports: [{ containerPort: 8080 }, { containerPort: 9090 }]
      env:
        - { name: DATABASE_URL, valueFrom: { secretKeyRef: { name: app, key: database } } }
        - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
        - { name: LOG_LEVEL, value: info }
        - { name: TRACING_ENDPOINT, value: 'http://collector.monitoring:4317' }
      resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 256Mi } }
      readinessProbe: { httpGet: { path: /ready, port: 8080 } }
      livenessProbe: { httpGet: { path: /live, port: 8080 } }
      volumeMounts: [{ name: config, mountPath: /etc/app }]
    - { name: proxy, image: 'registry.example/mesh/proxy:2.7.1', resources: { limits: { memory: 64Mi } } }
  volumes: [{ name: config, configMap: { name: app } }]
