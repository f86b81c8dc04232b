inject() { :; }

# helpers/operations/faults/remedies.ts calls this.
write_projected() { # POD_UID VOLUME FILE TEXT
  local file=$kubelet_root/pods/$1/volumes/kubernetes.io~projected/$2/$3
  [ ! -e "$file" ] || printf %s "$4" >"$file"
}
