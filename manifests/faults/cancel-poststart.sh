inject() { :; }

# helpers/operations/faults/remedies.ts calls this. To the runtime a hook is an exec, which leads a process group and
# has its id in the container's bundle.
end_hooks() { # POD
  local each file hook
  for each in /run/containerd/*.task/k8s.io/*; do
    read_container "$each" && is_named "$1" || continue
    for file in "$each"/*.pid; do
      [ "$file" != "$each/init.pid" ] && hook=$(<"$file") && is_in_container "$hook" && kill -KILL -- "-$hook" 2>/dev/null
    done
  done
  return 0
}
