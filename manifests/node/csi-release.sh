# csi-release KUBELET_ROOT DRIVER PREFIX removes what a driver that has gone left under the kubelet's folders. The names
# of its volumes begin with PREFIX.
set -eu
staging=$1/plugins/kubernetes.io/csi
rm -f "$1/plugins_registry/$2-reg.sock"
awk -v staged="$staging/$2/" -v old="$staging/pv/$3" -v published="/kubernetes.io~csi/$3" \
  'index($5, staged) || index($5, old) || index($5, published) { print $5 }' /proc/self/mountinfo |
  sort -r | xargs -r umount --lazy
rm -rf --one-file-system "${staging:?}/$2" "$staging/pv/$3"*
