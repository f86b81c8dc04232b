# Below every other pod, so that no pod but one of this class is preempted in its place.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: $name }
value: -2000000000
