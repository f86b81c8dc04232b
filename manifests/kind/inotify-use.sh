# Prints the limit of inotify instances and how many root has, the same of watches, and the type of /sys/fs/cgroup.
# Every kind node draws on root's allowance. To a rootless engine, root is the user. It only reads.
instances=$(find /proc/[0-9]*/fd -maxdepth 1 -user 0 -lname anon_inode:inotify 2>/dev/null)
cat /proc/sys/fs/inotify/max_user_instances
echo "$instances" | grep -c .
cat /proc/sys/fs/inotify/max_user_watches
echo "$instances" | sed 's,/fd/,/fdinfo/,' | xargs -r cat 2>/dev/null | grep -c '^inotify '
stat --file-system --format=%T /sys/fs/cgroup
