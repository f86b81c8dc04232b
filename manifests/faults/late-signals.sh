inject() { wrap runc signal_late; }

is_young() { (($(date +%s) - $(stat -c %Y "$bundle/config.json") < 30)); }

signal_late() {
  read_runc_call "$@" && [ "$verb" = kill ] && is_young || exec "$real" "$@"
  later 20 "$real" "$@"
}
