inject() { wrap runc signal_late; }

signal_late() {
  read_runc_call "$@" && [ "$verb" = kill ] || exec "$real" "$@"
  later 20 "$real" "$@"
}
