apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: $name, namespace: $namespace, labels: $labels, finalizers: $finalizers }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress: $ingress
  egress: $egress
