# volume-mark write|find KUBELET_ROOT POD_UID VOLUME [HOST_PATH] prints "found" if the volume's root has podlife's file,
# "missing" if not, and nothing if the pod has no such folder. A second line says "alone" if the volume holds no other file.
flush() {
  # Before coreutils 8.24, and in some builds of busybox, sync takes no file and flushes the whole machine.
  if sync --help 2>&1 | grep -q FILE; then sync "$1"; else dd if=/dev/null conv=fsync status=none 1<"$1"; fi
}
for root in "$5" "$2/pods/$3"/volumes/kubernetes.io~csi/"$4"/mount "$2/pods/$3"/volumes/*/"$4"; do
  [ -d "$root" ] || continue
  mark=$root/.podlife-mark
  # noclobber keeps it from following a link that the container has put there.
  [ "$1" != write ] || { rm -f "$mark" && set -o noclobber && echo podlife >"$mark" && flush "$mark" && flush "$root"; } || exit 1
  if [ -s "$mark" ]; then echo found; else echo missing; fi
  other=$(find "$root/" -xdev ! -type d ! -name .podlife-mark -print -quit) && [ -z "$other" ] && echo alone
  break
done
