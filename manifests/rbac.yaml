# What `podlife run --node-driver none` needs, for a service account in the default namespace. podlife makes its own
# namespaces, so the rights are cluster-wide, and the right to create pods anywhere is close to an administrator's.
apiVersion: v1
kind: ServiceAccount
metadata: { name: podlife, namespace: default }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: podlife }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podlife }
subjects: [{ kind: ServiceAccount, name: podlife, namespace: default }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife }
rules:
  - { apiGroups: [''], resources: [namespaces, pods], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [''], resources: [configmaps, persistentvolumeclaims], verbs: [get, list, watch, create, delete] }
  - { apiGroups: [''], resources: [services], verbs: [get, list, create, delete] }
  - { apiGroups: [''], resources: [secrets], verbs: [create, delete] }
  - { apiGroups: [''], resources: [pods/log, serviceaccounts], verbs: [get] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [''], resources: [nodes, persistentvolumes], verbs: [get, list] }
  - { apiGroups: [''], resources: [events], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, delete] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list] }
# The roles below are not bound. Bind those that you use.
---
# With any node driver.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-node-access }
rules:
  - { apiGroups: [''], resources: [persistentvolumes], verbs: [watch, create, patch, delete] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [get, list, create, delete] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-pod-driver }
rules:
  - { apiGroups: [''], resources: [pods/exec], verbs: [get, create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-drain }
rules:
  - { apiGroups: [''], resources: [nodes], verbs: [patch] }
---
# Without one of the next three, its checks are skipped. This one is for `volume.*`, and for seeing a VolumeAttachment go.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-csi }
rules:
  - { apiGroups: [storage.k8s.io], resources: [csidrivers], verbs: [get, list, create, delete] }
  - { apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-preemption }
rules:
  - { apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, create, delete] }
---
# For reboot.at-most-one and reboot.out-of-service.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-failover }
rules:
  - { apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [''], resources: [nodes], verbs: [patch] }
---
# Without it a hunt has no owners, resizes and ephemeral containers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-hunt }
rules:
  - { apiGroups: [''], resources: [pods/resize, pods/ephemeralcontainers], verbs: [patch] }
  - { apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [batch], resources: [jobs], verbs: [list, create, delete] }
---
# For --workload. To copy objects of further kinds, add the rights to create and delete those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-workload }
rules:
  - { apiGroups: [apps], resources: [statefulsets, daemonsets], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [''], resources: [serviceaccounts], verbs: [create, patch, delete] }
  - { apiGroups: [batch], resources: [jobs], verbs: [get, create, delete] }
  # These keep the copy from everyone else's pods.
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, create, patch, delete] }
  - { apiGroups: [''], resources: [services], verbs: [watch] }
  - { apiGroups: [''], resources: [resourcequotas], verbs: [get, create] }
  - { apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, create, delete] }
---
# All that `why` reads. Beside the role podlife, it lets the explanations in a run's failures name workloads and webhooks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-why }
rules:
  - { apiGroups: [''], resources: [namespaces, nodes, pods, services], verbs: [get, list] }
  - { apiGroups: [''], resources: [persistentvolumeclaims, persistentvolumes], verbs: [get, list] }
  - { apiGroups: [''], resources: [events], verbs: [list] }
  - { apiGroups: [''], resources: [resourcequotas], verbs: [get] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list] }
  - { apiGroups: [batch], resources: [jobs], verbs: [get, list] }
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list] }
  - { apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list] }
  - { apiGroups: [admissionregistration.k8s.io], resources: ['*'], verbs: [list] }
---
# With any node driver, on OpenShift. In each of its own namespaces podlife binds system:openshift:scc:privileged to the
# default service account, so that witnesses made by a controller may mount a host path. To grant that, it must hold it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-openshift }
rules:
  - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [get, create] }
  - {
      apiGroups: [security.openshift.io],
      resources: [securitycontextconstraints],
      resourceNames: [privileged],
      verbs: [use],
    }
---
# All that `podlife watch` needs, with none of the roles above. It only reads.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: podlife-watch }
rules:
  - { apiGroups: [''], resources: [pods, nodes, events], verbs: [list, watch] }
  - { apiGroups: [''], resources: [namespaces], verbs: [get] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch] }
