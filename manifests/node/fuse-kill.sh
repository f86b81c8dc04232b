# fuse-kill PID FOLDER kills the FUSE daemon whose data is under FOLDER, and no other process that has that id by now.
[ "$1" -gt 1 ] && grep -qsaF -- "upperdir=$2/" "/proc/$1/cmdline" || { echo "Process $1 is not that daemon." >&2 && exit 1; }
kill -KILL "$1"
