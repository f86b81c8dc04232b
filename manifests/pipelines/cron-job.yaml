# The harmless checks, every night, as the service account of ../rbac.yaml. Name your registry's copy of the image.
apiVersion: v1
kind: ConfigMap
metadata: { name: podlife, namespace: default }
data:
  podlife.yaml: |
    # Any settings of docs/configuration.md, such as witnessImage.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: podlife-runs, namespace: default }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 5Gi } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: podlife, namespace: default }
spec:
  schedule: '17 2 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A second try would hide a failure.
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: podlife
          restartPolicy: Never
          # On TERM it removes what it made, and writes its reports.
          terminationGracePeriodSeconds: 300
          securityContext:
            {
              runAsNonRoot: true,
              fsGroup: 65532,
              fsGroupChangePolicy: OnRootMismatch,
              seccompProfile: { type: RuntimeDefault },
            }
          containers:
            - name: podlife
              image: localhost/podlife:0.1
              # A bad night has written 100 MB, so 30 runs fit the claim.
              args: [run, --in-cluster, --keep-runs, '30', --config, /etc/podlife/podlife.yaml]
              workingDir: /data
              resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
              securityContext:
                { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
              volumeMounts:
                - { name: runs, mountPath: /data }
                - { name: settings, mountPath: /etc/podlife }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: runs, persistentVolumeClaim: { claimName: podlife-runs } }
            - { name: settings, configMap: { name: podlife } }
            - { name: tmp, emptyDir: {} }
