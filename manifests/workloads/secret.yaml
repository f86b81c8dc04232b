apiVersion: v1
kind: Secret
metadata: { name: $name, namespace: $namespace }
stringData: { note: Made by podlife. }
