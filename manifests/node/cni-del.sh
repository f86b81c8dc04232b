# cni-del FOLDER SANDBOX empty|dangling PLUGIN_PATH... sends DEL as the runtime last did, to each plugin in turn.
own=$1
export CNI_COMMAND=DEL CNI_CONTAINERID=$2 PODLIFE_ORIGIN=replay
. "$own/$2.env" || exit
if [ "$3" = empty ]; then CNI_NETNS=; else CNI_NETNS=$CNI_NETNS-gone; fi
shift 3
for plugin; do
  config=$own/$CNI_CONTAINERID.${plugin##*/}
  [ -e "$config" ] || continue
  output=$("$plugin" <"$config" 2>&1) || echo "${plugin##*/} exited with $?:" $output
done
