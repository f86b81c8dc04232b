# write-file PATH MODE, content on stdin
set -eu
hidden=${1%/*}/.${1##*/}.podlife
mkdir -p "${1%/*}"
cat >"$hidden"
chmod "$2" "$hidden"
mv -f "$hidden" "$1"
