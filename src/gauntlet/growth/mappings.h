// A process's mappings, from /proc/PID/smaps.
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
    uintptr_t start, end;
    struct file_place {
        uint64_t device, inode, offset; // the inode is 0 for anonymous memory
    } file;
    bool is_shared, is_stack;
    // Bytes. `proportional` divides each page among the processes that map it, and `shared` is that
    // in pages which several do.
    double resident, proportional, shared, anonymous, huge;
};
typedef VECTOR(struct mapping) mapping_list;

// In order of address. Returns false with the cause in errno.
bool mappings_read(pid_t pid, mapping_list *mappings);
