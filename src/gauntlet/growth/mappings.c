#include "growth/mappings.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

enum { LARGEST_GUARD = 1 << 16 };

// Reads a line such as "7f00-7f10 rw-p 00000000 08:01 1234   /usr/lib/libc.so.6". `guard_end` is
// the end of the last small mapping with no access, as lies under each thread's stack.
static void add_mapping(mapping_list *mappings, const char *line, uintptr_t *guard_end) {
    struct mapping mapping = {0};
    char access[5];
    unsigned major, minor;
    int name = 0;
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
               &mapping.start, &mapping.end, access, &mapping.file.offset, &major, &minor,
               &mapping.file.inode, &name) != 7)
        return;
    mapping.file.device = makedev(major, minor);
    mapping.is_shared = access[3] == 's';
    mapping.is_stack = mapping.start == *guard_end || text_starts_with(line + name, "[stack");
    if (text_equal(access, "---p") && mapping.end - mapping.start <= LARGEST_GUARD)
        *guard_end = mapping.end;
    // A mapping that grows or merges while the list is read comes a second time.
    while (mappings->count && vector_last(mappings)->end > mapping.start) mappings->count--;
    vector_push(mappings, mapping);
}

static void add_figure(struct mapping *mapping, const char *line) {
    double *figure = text_starts_with(line, "Rss:")             ? &mapping->resident
                     : text_starts_with(line, "Pss:")           ? &mapping->proportional
                     : text_starts_with(line, "Shared_Clean:")  ? &mapping->shared
                     : text_starts_with(line, "Shared_Dirty:")  ? &mapping->shared
                     : text_starts_with(line, "Anonymous:")     ? &mapping->anonymous
                     : text_starts_with(line, "AnonHugePages:") ? &mapping->huge
                                                                : NULL;
    if (figure) *figure += 1024 * (double)strtoull(strchr(line, ':') + 1, NULL, 10);
}

bool mappings_read(pid_t pid, mapping_list *mappings) {
    char path[32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/smaps", pid);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    uintptr_t guard_end = 0;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (!isupper((unsigned char)*line))
            add_mapping(mappings, line, &guard_end);
        else if (mappings->count)
            add_figure(vector_last(mappings), line);
    }
    free(line);
    fclose(file);
    return true;
}
