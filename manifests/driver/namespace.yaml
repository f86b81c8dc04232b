apiVersion: v1
kind: Namespace
metadata:
  name: $name
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    # Or OpenShift rewrites the three above.
    security.openshift.io/scc.podSecurityLabelSync: 'false'
