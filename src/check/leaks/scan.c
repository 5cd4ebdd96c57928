#include "check/leaks/scan.h"

#include "base/os.h"
#include "check/base/touched.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define COPY_BYTES (64 * KIB)

/* In a mapping of ours, so that the copies are not taken for the program's pointers. */
static uintptr_t *copy;

bool scan_prepare(void) {
    copy = map_table(COPY_BYTES);
    return copy;
}

static void visit_in_place(struct extent range, const struct scanner *scanner) {
    scanner->visit((const uintptr_t *)range.start, (size_t)(range.end - range.start) / sizeof *copy,
                   range.start, scanner->context);
}

/* The kernel makes the copy, and answers a bad page with an error instead of a signal. */
static void visit_copies(struct extent range, void *context) {
    const struct scanner *scanner = context;
    while (range.start < range.end) {
        size_t wanted = min_size((size_t)(range.end - range.start), COPY_BYTES);
        struct iovec to = {copy, wanted}, from = {range.start, wanted};
        long got = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L);
        if (got > 0) {
            scanner->visit(copy, (size_t)got / sizeof *copy, range.start, scanner->context);
            range.start += got;
        } else if (errno == EFAULT) {
            range.start = align_up(range.start + 1, os_page_size());
        } else { /* An emulator or a sandbox. */
            visit_in_place(range, scanner);
            return;
        }
    }
}

void scan(struct extent range, struct scanner scanner) {
    range =
        (struct extent){align_up(range.start, sizeof *copy), align_down(range.end, sizeof *copy)};
    if (range.start >= range.end) return;
    /* Nobody can have protected part of a page. */
    if (align_up(range.start, os_page_size()) + os_page_size() > range.end)
        visit_in_place(range, &scanner);
    else
        touched_for_each(range, visit_copies, &scanner);
}
