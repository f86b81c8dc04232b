apiVersion: batch/v1
kind: Job
metadata: { name: $name }
spec:
  # It never gives up while it is watched.
  backoffLimit: 100
  template: $template
