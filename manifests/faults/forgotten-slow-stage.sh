inject() { keep_doing forget_slow_stages; }

# The kubelet writes this file before it asks for a stage, and without it takes a volume for unstaged.
forget_slow_stages() {
  local file
  for file in "$kubelet_root"/plugins/kubernetes.io/csi/*/*/vol_data.json; do
    [ -e "$file" ] && ! mountpoint -q "${file%/*}/globalmount" && (($(date +%s) - $(stat -c %Y "$file") >= 3)) && rm -f "$file"
  done
}
