apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: $name, labels: $labels }
spec:
  attachRequired: $attachRequired
  fsGroupPolicy: None
