# A container node keeps the kernel's boot id, so the start time of its first process is part of the answer.
set -eu
read -r kernel </proc/sys/kernel/random/boot_id
read -r stat </proc/1/stat
set -- ${stat##*) }
echo "$kernel/${20}"
