/* A size for each page, after the design of the GNU malloc of 1990.
 *
 * The heap is pages, and a table beside it says what each holds. A small request is rounded up to
 * a power of two and comes from a page of such fragments; a large one takes a run of whole pages.
 * Blocks have no headers, and searches read the table and not the heap, so it pages little. A page
 * whose fragments are all free can serve any size again.
 */
#include "classic.h"

#include <stdint.h>
#include <sys/mman.h>

enum { LEAST_POWER = 4, MOST_POWER = 11 };

/* Valid for the first page of a run; a page of fragments is a run of one. */
struct page {
    struct page *next; /* of a free run: the next one up */
    uint32_t length;   /* of the run, in pages */
    uint16_t power;    /* of the fragments' size; 0 for a large block */
    uint16_t in_use;   /* fragments */
};

struct fragment {
    struct fragment *next, **link; /* *link points here */
};

static char *heap;
static struct page *table, *free_runs;
static struct fragment *fragments[MOST_POWER + 1];

static struct page *page_of(void *address) {
    return &table[((char *)address - heap) / PAGE];
}

static char *address_of(struct page *page) {
    return heap + (page - table) * PAGE;
}

static struct page *grow(size_t length) {
    if (!table) {
        void *memory = mmap(NULL, HEAP_LIMIT / PAGE * sizeof *table, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) return NULL;
        table = memory;
    }
    char *start = heap_extend(length * PAGE);
    if (!heap) heap = start;
    return start ? page_of(start) : NULL;
}

/* Cuts the pages from the end of the first free run that has enough. */
static struct page *take_run(size_t length) {
    struct page **link = &free_runs;
    while (*link && (*link)->length < length) link = &(*link)->next;
    struct page *run = *link;
    if (!run)
        run = grow(length);
    else if (run->length == length)
        *link = run->next;
    else
        run += run->length -= length;
    if (run) *run = (struct page){.length = length};
    return run;
}

static void join_with_next(struct page *run) {
    if (!run->next || run + run->length != run->next) return;
    run->length += run->next->length;
    run->next = run->next->next;
}

static void release_run(struct page *run) {
    struct page **link = &free_runs, *below = NULL;
    for (; *link && *link < run; link = &below->next) below = *link;
    run->next = *link;
    *link = run;
    join_with_next(run);
    if (below) join_with_next(below);
}

static void list_fragment(void *address, int power) {
    struct fragment *fragment = address;
    *fragment = (struct fragment){.next = fragments[power], .link = &fragments[power]};
    if (fragment->next) fragment->next->link = &fragment->next;
    fragments[power] = fragment;
}

static void unlist_fragment(void *address) {
    struct fragment *fragment = address;
    *fragment->link = fragment->next;
    if (fragment->next) fragment->next->link = fragment->link;
}

void *classic_alloc(size_t size) {
    if (size > 1 << MOST_POWER) {
        struct page *run = take_run(round_up(size, PAGE) / PAGE);
        return run ? address_of(run) : NULL;
    }
    int power = LEAST_POWER;
    while (((size_t)1 << power) < size) power++;
    if (!fragments[power]) {
        struct page *page = take_run(1);
        if (!page) return NULL;
        page->power = power;
        for (int offset = PAGE - (1 << power); offset >= 0; offset -= 1 << power)
            list_fragment(address_of(page) + offset, power);
    }
    struct fragment *fragment = fragments[power];
    unlist_fragment(fragment);
    page_of(fragment)->in_use++;
    return fragment;
}

void classic_free(void *block) {
    struct page *page = page_of(block);
    if (page->power) {
        list_fragment(block, page->power);
        if (--page->in_use > 0) return;
        for (int offset = 0; offset < PAGE; offset += 1 << page->power)
            unlist_fragment(address_of(page) + offset);
    }
    release_run(page);
}

size_t classic_usable_size(void *block) {
    const struct page *page = page_of(block);
    return page->power ? (size_t)1 << page->power : (size_t)page->length * PAGE;
}
