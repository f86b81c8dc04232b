# undo-timer ENTRY SECONDS runs a journal's entry, and removes it, once nobody has touched it for that long. It counts
# its own pauses, so a step of the node's clock changes nothing.
entry=$1 limit=$2 seen= idle=0
while touched=$(stat -c %y "$entry"); do
  if [ "$touched" = "$seen" ]; then idle=$((idle + 1)); else seen=$touched idle=0; fi
  if [ $idle -ge "$limit" ] && bash "$entry"; then rm -f "$entry"; fi
  sleep 1
done
