apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: $name, labels: $labels }
value: $value
preemptionPolicy: $preemptionPolicy
