# restart-unattended ENGINE NODE POLICY runs beside podlife while that has a container node down. A line on stdin says
# that the node is up again. If stdin ends without one, podlife has been killed, and this starts the node.
read -r _ && exit
engine=$1 node=$2 policy=$3
# A shutdown that is under way takes a while to end.
for _ in $(seq 60); do
  [ "$("$engine" inspect --format '{{.State.Running}}' "$node")" = true ] || break
  sleep 1
done
"$engine" update "--restart=$policy" "$node" && "$engine" start "$node"
