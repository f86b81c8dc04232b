inject() { wrap runc kill_after_period; }

# The runtime is not told of probes, so helpers/operations/faults/remedies.ts calls this.
note_period() { echo "$3" >"$home/period-$1-$2"; } # POD CONTAINER SECONDS

kill_after_period() {
  if read_runc_call "$@" && [[ $verb == kill && $signal == 15 && -e $home/period-$pod-$container ]]; then
    later "$(<"$home/period-$pod-$container")" "$real" "${@:1:$#-1}" 9
  fi
  exec "$real" "$@"
}
