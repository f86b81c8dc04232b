# cni-find PLUGIN FOLDER... prints the path that the runtime would run.
plugin=$1
shift
for folder; do
  [ -x "$folder/$plugin" ] && echo "$folder/$plugin" && exit
done
echo "the CNI plugin $plugin is not in $*" >&2
exit 1
