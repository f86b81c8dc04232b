apiVersion: v1
kind: ConfigMap
metadata: { name: $name, namespace: $namespace }
data: { note: Made by podlife. }
