inject() { wrap_allocator never_release; }

never_release() { [ "$CNI_COMMAND" = DEL ] || exec "$real"; }
