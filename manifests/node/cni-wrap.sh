# cni-wrap PLUGIN_PATH, the recorder on stdin. The plugin is never missing, and keeps its name in a folder beside it.
set -eu
! grep -qs podlife-cni-recorder "$1" || exit 0
real=${1%/*}/podlife-real
mkdir -p "$real"
cat >"$real/.new"
chmod 755 "$real/.new"
if [ -L "$1" ]; then
  readlink "$1" >"$real/.${1##*/}.link"
  ln -sfn "$(readlink -f "$1")" "$real/${1##*/}"
else
  rm -f "$real/.${1##*/}.link"
  ln -f "$1" "$real/${1##*/}"
fi
mv -f "$real/.new" "$1"
