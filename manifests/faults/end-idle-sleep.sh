inject() { :; }

# helpers/operations/faults/remedies.ts calls this. It prints the pod's containers that still run.
running_in() { # POD
  local each
  for each in /run/containerd/*.task/k8s.io/*; do
    if read_container "$each" && is_named "$1" && kill -0 "$pid" 2>/dev/null; then echo "$container"; fi
  done
}
