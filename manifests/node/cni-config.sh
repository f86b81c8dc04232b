# cni-config FOLDER prints the name of the file that the runtime uses, the first in order, then the file.
for file in "$1"/*; do
  case $file in *.conf | *.conflist | *.json)
    echo "$file"
    exec cat "$file"
    ;;
  esac
done
