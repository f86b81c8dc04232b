# Where this shell really is, a line each. A line is empty where the answer cannot be had.
for file in /proc/sys/kernel/random/boot_id /etc/machine-id /proc/sys/kernel/hostname; do echo "$(cat "$file")"; done
for process in self 1; do echo "$(readlink "/proc/$process/ns/pid")"; done
