# fuse-mount FOLDER PATH mounts a FUSE file system at PATH, with its data in FOLDER, and prints its daemon's id.
# Nothing is cached, or stat would go on working once the daemon had died.
set -eu
mkdir -p "$1"/{lower,upper,work} "$2"
chmod 777 "$1/upper"
setsid fuse-overlayfs -f -o "allow_other,timeout=0,lowerdir=$1/lower,upperdir=$1/upper,workdir=$1/work" "$2" </dev/null &>"$1/log" &
for _ in {1..200}; do
  mountpoint -q "$2" && echo $! && exit
  kill -0 $! 2>/dev/null || break
  sleep 0.05
done
cat "$1/log" >&2
exit 1
