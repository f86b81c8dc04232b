apiVersion: apps/v1
kind: DaemonSet
metadata: { name: $name }
spec:
  selector: { matchLabels: $selector }
  template: $template
