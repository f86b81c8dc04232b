inject() { wrap runc refuse_second; }

refuse_second() {
  read_runc_call "$@" && is_static && [ "$verb" = create ] && ! is_first "$pod" || exec "$real" "$@"
  # containerd takes runc's error from its log.
  echo "{\"level\":\"error\",\"msg\":\"the name $pod is reserved\"}" >>"$bundle/log.json"
  exit 1
}
