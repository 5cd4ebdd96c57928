#include "check/base/touched.h"

#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The file has a word for each page: see the kernel's admin-guide/mm/pagemap. */
#define PRESENT_OR_SWAPPED ((uint64_t)3 << 62)

enum { BATCH = 256, FEW_PAGES = 8 };

/* Returns where it got to. */
static char *visit_listed(int fd, struct extent range, extent_visitor *visit, void *context) {
    size_t page = os_page_size();
    char *run = range.start, *at = align_down(range.start, page);
    while (at < range.end) {
        uint64_t entries[BATCH];
        size_t wanted = min_size(BATCH, (size_t)(align_up(range.end, page) - at) / page);
        long got = syscall(SYS_pread64, fd, entries, wanted * sizeof *entries,
                           (uintptr_t)at / page * sizeof *entries);
        if (got < (long)sizeof *entries) break;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, at += page) {
            if (entries[i] & PRESENT_OR_SWAPPED) continue;
            if (run < at) visit((struct extent){run, at}, context);
            run = at + page;
        }
    }
    return run;
}

void touched_for_each(struct extent range, extent_visitor *visit, void *context) {
    int saved = errno;
    bool is_long = range.end - range.start > (ptrdiff_t)(FEW_PAGES * os_page_size());
    int fd = is_long ? os_open("/proc/thread-self/pagemap", O_RDONLY) : -1;
    if (fd >= 0) {
        range.start = visit_listed(fd, range, visit, context);
        os_close(fd);
    }
    if (range.start < range.end) visit(range, context);
    errno = saved;
}
