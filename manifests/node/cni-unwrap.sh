# cni-unwrap PLUGIN_PATH. A plugin that has replaced the recorder with a new binary keeps it.
set -eu
real=${1%/*}/podlife-real name=${1##*/}
[ -d "$real" ] || exit 0
if grep -qs podlife-cni-recorder "$1"; then
  [ ! -e "$real/.$name.link" ] || ln -sfn "$(cat "$real/.$name.link")" "$real/$name"
  mv -f "$real/$name" "$1"
fi
rm -f "$real/$name" "$real/.$name.link" "$real/.new"
rmdir --ignore-fail-on-non-empty "$real"
