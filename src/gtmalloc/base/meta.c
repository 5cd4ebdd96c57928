#include "base/meta.h"

#include "base/os.h"

/* The first stock covers a small program with no system call. Pairs of lines are kept apart
 * because processors prefetch the other line of a pair. */
enum { FIRST_STOCK = 128 << 10, LEAST_STOCK = 128 << 10, SPACING = 2 * CACHE_LINE };

static _Alignas(SPACING) char first_stock[FIRST_STOCK] BULKY;

static struct {
    struct lock lock;
    char *next;
    size_t left, mapped;
} stock = {.next = first_stock, .left = FIRST_STOCK, .mapped = FIRST_STOCK};

/* Drops the lock round the system call. What is left of the old stock is mostly untouched. */
static bool restock(size_t least) {
    size_t bytes = round_up(least + max_size(stock.mapped / 4, LEAST_STOCK), os_page_size());
    lock_release(&stock.lock);
    char *start = os_map(bytes, 1);
    lock_acquire(&stock.lock);
    if (!start) return false;
    stock.next = start;
    stock.left = bytes;
    stock.mapped += bytes;
    return true;
}

void *meta_alloc(size_t bytes) {
    char *record = NULL;
    size_t alignment = bytes <= CACHE_LINE ? CACHE_LINE : SPACING;
    bytes = round_up(bytes, alignment);
    lock_acquire(&stock.lock);
    /* A stock ends on a multiple of SPACING, so what is left holds the gap too. */
    if (bytes <= stock.left || restock(bytes)) {
        record = align_up(stock.next, alignment);
        stock.left -= (size_t)(record - stock.next) + bytes;
        stock.next = record + bytes;
    }
    lock_release(&stock.lock);
    return record;
}

size_t meta_mapped(void) {
    lock_acquire(&stock.lock);
    size_t mapped = stock.mapped;
    lock_release(&stock.lock);
    return mapped;
}

void meta_at_fork(enum fork_step step) {
    lock_at_fork(&stock.lock, step);
}
