name: $name
image: $image
imagePullPolicy: IfNotPresent
command: $command
env: $env
ports: $ports
lifecycle: $lifecycle
readinessProbe: $readinessProbe
livenessProbe: $livenessProbe
startupProbe: $startupProbe
restartPolicy: $restartPolicy
volumeMounts: $volumeMounts
resources:
  # A request keeps the heartbeat from being the first thing that a busy node starves.
  requests: { cpu: 20m, memory: 8Mi }
securityContext:
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
