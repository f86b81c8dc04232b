# create-scratch FOLDER. Only root reaches it on the node; a pod reaches just the log, which is mounted into it.
set -eu
umask 077
mkdir -p "$1/undo" "$1/witness"
touch "$1/witness/log"
chmod 755 "$1/witness"
chmod 666 "$1/witness/log"
