# Holds the CronJob's volume open for `kubectl cp`, for an hour at most.
apiVersion: v1
kind: Pod
metadata: { name: podlife-reader, namespace: default }
spec:
  automountServiceAccountToken: false
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
  containers:
    - name: reader
      image: localhost/podlife:0.1
      command: [sleep, '3600']
      workingDir: /data
      securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
      volumeMounts: [{ name: runs, mountPath: /data }]
  volumes: [{ name: runs, persistentVolumeClaim: { claimName: podlife-runs } }]
