apiVersion: apps/v1
kind: StatefulSet
metadata: { name: $name }
spec:
  replicas: 1
  serviceName: $name
  selector: { matchLabels: $selector }
  # A new template applies to the next pod, and leaves the running one alone.
  updateStrategy: { type: OnDelete }
  template: $template
