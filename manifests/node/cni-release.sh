# cni-release FOLDER PLUGIN_PATH..., with the text of cni-del.sh as $0.
# Lifts a scenario's staged failures, and sends the DEL that a runtime dropped because of them.
own=$1
shift
[ -d "$own" ] || exit 0
: >"$own/stages"
read -r leases <"$own/leases"
for file in "$own"/*.env; do
  [ -e "$file" ] || continue
  sandbox=${file##*/} && sandbox=${sandbox%.env}
  # Only leases that can be read show that a sandbox holds no address.
  [ ! -d "$leases" ] || grep -qrsF "$sandbox" "$leases" || continue
  bash -c "$0" cni-del "$own" "$sandbox" empty "$@"
done
