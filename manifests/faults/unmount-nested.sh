inject() { :; }

# helpers/operations/faults/remedies.ts calls this.
unmount_inside() { # POD_UID
  awk -v inside="^$kubelet_root/pods/$1/volumes/kubernetes.io~empty-dir/[^/]+/" '$5 ~ inside { print $5 }' /proc/self/mountinfo |
    xargs -r umount --lazy
}
