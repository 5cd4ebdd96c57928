#include "base/sparing.h"

#include <string.h>

typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8)));

static word_pair bits_in_line(const char *line) {
    const word_pair *pairs = (const word_pair *)line;
    return (pairs[0] | pairs[1]) | (pairs[2] | pairs[3]);
}

/* Faster than memcmp, which would load twice as much. */
bool page_is_zero(const char *page) {
    const size_t line = 4 * sizeof(word_pair);
    if (*(const uint64_t *)page) return false;
    for (const char *at = page; at < page + SMALL_PAGE; at += 4 * line) {
        word_pair bits = (bits_in_line(at) | bits_in_line(at + line)) |
                         (bits_in_line(at + 2 * line) | bits_in_line(at + 3 * line));
        if (bits[0] | bits[1]) return false;
    }
    return true;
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
