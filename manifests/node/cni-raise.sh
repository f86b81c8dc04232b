# cni-raise FILE COPY VERSION copies a network's configuration, with another cniVersion. The runtime never sees half of it.
set -eu
sed -E 's/("cniVersion"[[:space:]]*:[[:space:]]*")[^"]*/\1'"$3"/g "$1" >"$2.new"
mv "$2.new" "$2"
