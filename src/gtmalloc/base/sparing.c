#include "base/sparing.h"

#include <string.h>

bool page_is_zero(const char *page) {
    const size_t word = sizeof(uint64_t);
    return !*(const uint64_t *)page && memcmp(page, page + word, SMALL_PAGE - word) == 0;
}

void zero_dirty_pages(char *start, size_t bytes) {
    char *end = start + bytes;
    /* Everything from `start` to `page` is still to be cleared. */
    for (char *page = align_up(start, SMALL_PAGE); page + SMALL_PAGE <= end; page += SMALL_PAGE) {
        if (!page_is_zero(page)) continue;
        if (start < page) memset(start, 0, (size_t)(page - start));
        start = page + SMALL_PAGE;
    }
    memset(start, 0, (size_t)(end - start));
}

void copy_dirty_pages(char *to, const char *from, size_t bytes) {
    size_t done = 0;
    for (size_t at = -(uintptr_t)to % SMALL_PAGE; at + SMALL_PAGE <= bytes; at += SMALL_PAGE) {
        if (!page_is_zero(from + at) || !page_is_zero(to + at)) continue;
        if (done < at) memcpy(to + done, from + done, at - done);
        done = at + SMALL_PAGE;
    }
    memcpy(to + done, from + done, bytes - done);
}
