inject() { keep_doing drop_empty_results; }

# One that is being written is empty for an instant.
drop_empty_results() { find /var/lib/cni/results -type f -empty ! -newermt '-2 seconds' -delete 2>/dev/null; }
