#include "arena/hollow.h"

#include "arena/chain.h"
#include "base/os.h"

/* The smallest page that a kernel has. A larger one is several of these. */
enum { PAGE = 4 << 10, PAGES = UNIT / PAGE };
_Static_assert(PAGES <= 8, "hollow_pages has a bit for each");

static void add_block(struct block_set *set, size_t index) {
    set->bits[index / 64] |= (uint64_t)1 << index % 64;
}

static bool is_hollow(const struct slab *slab, size_t index) {
    return slab->hollow_pages >> index * slab->block_size / PAGE & 1;
}

/* The first block that starts at or after `offset`. */
static size_t block_from(const struct slab *slab, size_t offset) {
    return min_size((offset + slab->block_size - 1) / slab->block_size, slab->capacity);
}

bool hollow_find_free_blocks(const struct span *span, struct block_set *free_blocks) {
    const struct slab *slab = &span->slab;
    size_t count = 0;
    *free_blocks = (struct block_set){0};
    for (size_t index = 0; slab->hollow_pages && index < slab->carved; index++) {
        if (!is_hollow(slab, index)) continue;
        add_block(free_blocks, index);
        count++;
    }
    if (count != slab->hollow_count) return false;
    for (void *block = slab->free; block; block = chain_next(block), count++) {
        size_t offset = (uintptr_t)block - (uintptr_t)span->start;
        size_t index = offset / slab->block_size;
        if (offset % slab->block_size || index >= slab->carved || block_set_has(free_blocks, index))
            return false;
        add_block(free_blocks, index);
    }
    return count == slab->free_count;
}

static bool is_all_free(const struct slab *slab, const struct block_set *free_blocks, size_t offset,
                        size_t bytes) {
    for (size_t index = offset / slab->block_size; index < block_from(slab, offset + bytes);
         index++)
        if (!block_set_has(free_blocks, index)) return false;
    return true;
}

static void push_free(struct span *span, size_t index) {
    char *block = span->start + index * span->slab.block_size;
    chain_link(block, span->slab.free);
    span->slab.free = block;
}

bool hollow_out(struct span *span) {
    struct slab *slab = &span->slab;
    size_t page = os_page_size(), unused = (size_t)slab->capacity - slab->used;
    struct block_set free_blocks;
    if ((unused + 1) * slab->block_size < page || !hollow_find_free_blocks(span, &free_blocks))
        return false;
    for (size_t index = slab->carved; index < slab->capacity; index++)
        add_block(&free_blocks, index);

    uint8_t before = slab->hollow_pages;
    /* Hollow pages too: a block that starts before one may have been used since. */
    for (size_t offset = 0; offset + page <= UNIT; offset += page) {
        uint8_t bits = (uint8_t)(((1u << page / PAGE) - 1) << offset / PAGE);
        if (is_all_free(slab, &free_blocks, offset, page) && os_discard(span->start + offset, page))
            slab->hollow_pages |= bits;
    }
    if (slab->hollow_pages == before) return false;

    slab->carved = slab->capacity;
    slab->free_count = (uint16_t)unused;
    slab->hollow_count = 0;
    slab->free = NULL;
    for (size_t index = slab->capacity; index--;) {
        if (is_hollow(slab, index))
            slab->hollow_count++;
        else if (block_set_has(&free_blocks, index))
            push_free(span, index);
    }
    return true;
}

void hollow_fill_a_page(struct span *span) {
    struct slab *slab = &span->slab;
    size_t offset = (size_t)__builtin_ctz(slab->hollow_pages) * PAGE;
    slab->hollow_pages &= slab->hollow_pages - 1;
    for (size_t index = block_from(slab, offset + PAGE); index-- > block_from(slab, offset);) {
        push_free(span, index);
        slab->hollow_count--;
    }
}
