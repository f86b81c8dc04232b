# restore-file BACKUP PATH MARK [COMMAND...] puts a file back, and then runs the command.
# A file that no longer holds podlife's mark has been written since, and stays.
set -eu
grep -qsF -- "$3" "$2" || exit 0
cp -p "$1" "${2%/*}/.podlife-restored"
mv -f "${2%/*}/.podlife-restored" "$2"
"${@:4}"
