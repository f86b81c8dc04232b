# On OpenShift, lets the witnesses that a controller makes mount their log folder. It goes with its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: podlife-scc, namespace: $namespace, labels: $labels }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $role }
subjects: [{ kind: ServiceAccount, name: default, namespace: $namespace }]
