#include "growth/heap.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Bits of a pagemap entry. Without root it has no page's identity, but it has these.
#define PAGE_PRESENT (1ULL << 63)
#define PAGE_EXCLUSIVE (1ULL << 56)

// A mapping this much larger than eight times its contents is read only where it has had blocks.
#define SPARSE_BYTES 0x1p31

// A live block, or the part of one that lies in the region: offsets from the region's start.
struct span {
    size_t start, end;
    uint32_t stack;
};

struct page {
    double weight; // the process's share of it: 0 if it is not resident
    enum outside_kind kind;
    bool may_be_huge;
    size_t covered;      // bytes of live blocks
    double live, pinned; // what each of those bytes adds to the two parts
};

// Regions are taken in order of address, one at a time.
struct heap {
    struct growth_tables tables;
    uintptr_t address;
    int memory, pagemap;
    unsigned page_shift;
    struct look *look;
    struct stack_sums *sums;

    size_t leaf_number;
    uintptr_t leaf;

    uintptr_t region; // its start
    struct page pages[REGION_PAGES];
    uint64_t slots[1 << MOST_TABLE_ORDER];
    uintptr_t carried_end; // of the last block that ran past the end of its region
    uint32_t carried_stack;
};

// /proc/PID/mem and not process_vm_readv, which makes the kernel copy pages that a fork has shared.
static bool read_memory(const struct heap *heap, uintptr_t address, void *into, size_t size) {
    return pread(heap->memory, into, size, (off_t)address) == (ssize_t)size;
}

static int open_of_process(pid_t pid, const char *name) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

struct heap *heap_open(pid_t pid, uintptr_t address) {
    struct heap *heap = aligned_alloc(alignof(struct heap), sizeof *heap);
    if (!heap) return NULL;
    heap->address = address;
    heap->page_shift = (unsigned)__builtin_ctz((unsigned)getpagesize());
    heap->leaf_number = SIZE_MAX;
    heap->carried_end = heap->region = 0;
    heap->memory = open_of_process(pid, "mem");
    heap->pagemap = heap->memory < 0 ? -1 : open_of_process(pid, "pagemap");
    struct growth_tables *tables = &heap->tables;
    const size_t fresh = sizeof tables->fresh.stripes + 64, rest = sizeof tables->fresh;
    if (heap->pagemap >= 0 && read_memory(heap, address, tables, fresh) &&
        read_memory(heap, address + rest, (char *)tables + rest,
                    offsetof(struct growth_tables, leaves) - rest)) {
        tables->allocator[sizeof tables->allocator - 1] = '\0';
        if (tables->extent_count > GROWTH_EXTENTS) tables->extent_count = GROWTH_EXTENTS;
        return heap;
    }
    int cause = errno;
    heap_close(heap);
    errno = cause;
    return NULL;
}

void heap_close(struct heap *heap) {
    if (!heap) return;
    if (heap->memory >= 0) close(heap->memory);
    if (heap->pagemap >= 0) close(heap->pagemap);
    free(heap);
}

const struct growth_tables *heap_tables(const struct heap *heap) {
    return &heap->tables;
}

static size_t taps_bytes_in(const struct heap *heap, uintptr_t start, uintptr_t end) {
    size_t bytes = 0;
    for (size_t i = 0, count = heap->tables.extent_count; i < count; i++) {
        struct extent_of_tap extent = heap->tables.extents[i];
        uintptr_t from = extent.start > start ? extent.start : start;
        uintptr_t to = extent.end < end ? extent.end : end;
        if (from < to) bytes += to - from;
    }
    return bytes;
}

bool heap_is_taps(const struct heap *heap, const struct mapping *mapping) {
    return taps_bytes_in(heap, mapping->start, mapping->end) == mapping->end - mapping->start;
}

// Where the process keeps the record of the region at this address; 0 if it has none near there.
static uintptr_t record_of(struct heap *heap, uintptr_t address) {
    size_t region = address >> REGION_SHIFT, number = region >> LEAF_SHIFT;
    if (number >= LEAVES) return 0;
    if (number != heap->leaf_number &&
        !read_memory(
            heap, heap->address + offsetof(struct growth_tables, leaves) + number * sizeof(void *),
            &heap->leaf, sizeof heap->leaf))
        heap->leaf = 0;
    heap->leaf_number = number;
    return heap->leaf ? heap->leaf + region % LEAF_REGIONS * sizeof(struct region) : 0;
}

static struct region read_region(struct heap *heap, uintptr_t address) {
    struct region region;
    uintptr_t record = record_of(heap, address);
    if (!record || !read_memory(heap, record, &region, sizeof region))
        memset(&region, 0, sizeof region);
    return region;
}

static bool has_held(const struct region *region) {
    for (size_t i = 0; i < COUNT_OF(region->held); i++)
        if (region->held[i]) return true;
    return false;
}

// Fills heap->slots with the region's blocks, and returns their number.
static size_t read_blocks(struct heap *heap, struct region *region) {
    enum { TRIES = 8 };
    *region = read_region(heap, heap->region);
    for (int try = 0; try < TRIES && region->table; try++) {
        uintptr_t table = region->table;
        size_t order = table & TABLE_ORDER_MASK, count = 0;
        bool was_read = order <= MOST_TABLE_ORDER &&
                        read_memory(heap, table - order, heap->slots, sizeof *heap->slots << order);
        *region = read_region(heap, heap->region);
        if (!was_read || region->table != table) continue;
        for (size_t i = 0; i < (size_t)1 << order; i++) {
            uint64_t block = heap->slots[i];
            heap->slots[count] = block;
            count += block != 0;
        }
        return count;
    }
    return 0;
}

static struct span span_of(uint64_t block) {
    size_t start = block_offset(block);
    return (struct span){start, start + block_size(block), block_stack(block)};
}

// Loops over the region's pages that a span touches, with the bytes that it has in each.
#define each_page_of(heap, span, page, bytes)                                                      \
    for (size_t at = (span).start, stop = (span).end < REGION_BYTES ? (span).end : REGION_BYTES,   \
                page, bytes;                                                                       \
         at < stop &&                                                                              \
         ((page) = at >> (heap)->page_shift, (bytes) = bytes_in_page(heap, at, stop), true);       \
         at += (bytes))

static inline size_t bytes_in_page(const struct heap *heap, size_t at, size_t stop) {
    size_t page_end = ((at >> heap->page_shift) + 1) << heap->page_shift;
    return (stop < page_end ? stop : page_end) - at;
}

static inline void cover(struct heap *heap, struct span span) {
    each_page_of(heap, span, page, bytes) heap->pages[page].covered += bytes;
}

// The blocks in a page share the blame for its unused bytes, by their size.
static inline void charge(struct heap *heap, struct span span) {
    struct stack_sums *sums = &heap->sums[span.stack];
    each_page_of(heap, span, page, bytes) {
        sums->live += heap->pages[page].live * (double)bytes;
        sums->pinned += heap->pages[page].pinned * (double)bytes;
    }
}

static void split_pages(struct heap *heap, const struct region *region) {
    struct look *look = heap->look;
    double size = (double)(1 << heap->page_shift);
    // A huge page spans two regions.
    bool near_heap = has_held(region);
    if (!near_heap && heap->pages[0].may_be_huge) {
        struct region other = read_region(heap, heap->region ^ REGION_BYTES);
        near_heap = has_held(&other);
    }
    for (size_t i = 0; i < (size_t)REGION_BYTES >> heap->page_shift; i++) {
        struct page *page = &heap->pages[i];
        if (page->covered) {
            // A block that was freed behind the tap's back overlaps those that took its place.
            double live = fmin((double)page->covered, size);
            look->parts[MEMORY_LIVE] += page->weight * live;
            look->parts[MEMORY_FRAGMENTATION] += page->weight * (size - live);
            page->live = page->weight * live / (double)page->covered;
            page->pinned = page->weight * (size - live) / (double)page->covered;
        } else if (region->held[i / 64] >> i % 64 & 1) {
            look->parts[MEMORY_RETAINED] += page->weight * size;
        } else {
            look_add_outside(look, near_heap && page->may_be_huge ? OUTSIDE_HUGE_PAGES : page->kind,
                             page->weight * size);
        }
    }
}

// The blocks are read after the pages, so that a page which is touched in between is in no part,
// and not in the wrong one.
static void settle_region(struct heap *heap) {
    struct region region;
    size_t count = read_blocks(heap, &region);
    struct span carried = {0,
                           heap->carried_end > heap->region ? heap->carried_end - heap->region : 0,
                           heap->carried_stack};
    cover(heap, carried);
    for (size_t i = 0; i < count; i++) cover(heap, span_of(heap->slots[i]));
    split_pages(heap, &region);
    charge(heap, carried);
    for (size_t i = 0; i < count; i++) {
        struct span span = span_of(heap->slots[i]);
        double weight = heap->pages[span.start >> heap->page_shift].weight;
        charge(heap, span);
        heap->sums[span.stack].blocks += weight > 0 ? weight : 1;
        if (span.end <= REGION_BYTES) continue;
        heap->carried_end = heap->region + span.end;
        heap->carried_stack = span.stack;
    }
    memset(heap->pages, 0, sizeof heap->pages);
}

// Notes the pages of a mapping from `start` to `end`, within one region. Returns their bytes.
static double weigh_pages(struct heap *heap, const struct mapping *mapping, uintptr_t start,
                          uintptr_t end) {
    uintptr_t region = start / REGION_BYTES * REGION_BYTES;
    if (region != heap->region) settle_region(heap);
    heap->region = region;
    uint64_t entries[REGION_PAGES];
    size_t count = (end - start) >> heap->page_shift, size = (size_t)1 << heap->page_shift;
    if (pread(heap->pagemap, entries, count * sizeof *entries,
              (off_t)((start >> heap->page_shift) * sizeof *entries)) !=
        (ssize_t)(count * sizeof *entries))
        return 0;

    // Only the mapping's mean share of its shared pages is known, which makes the sum over the tree
    // right. With none shared, a page that is not exclusive is the kernel's page of zeros.
    double shared_weight =
        mapping->shared > 0 ? 1 - (mapping->resident - mapping->proportional) / mapping->shared : 0;
    bool near_tap = taps_bytes_in(heap, start, end) > 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(entries[i] & PAGE_PRESENT)) continue;
        double weight = entries[i] & PAGE_EXCLUSIVE ? 1 : fmax(shared_weight, 0);
        uintptr_t page = start + i * size;
        total += weight * (double)size;
        if (weight < 1) heap->look->shared += (double)size;
        if (near_tap && taps_bytes_in(heap, page, page + size))
            heap->look->instrument += weight * (double)size;
        else
            heap->pages[(page - region) >> heap->page_shift] =
                (struct page){.weight = weight,
                              .kind = mapping->is_stack ? OUTSIDE_STACKS : OUTSIDE_MAPPINGS,
                              .may_be_huge = mapping->huge > 0};
    }
    return total;
}

static void account_mapping(struct heap *heap, const struct mapping *mapping) {
    const uintptr_t leaf_bytes = (uintptr_t)REGION_BYTES * LEAF_REGIONS;
    bool is_sparse = (double)(mapping->end - mapping->start) > SPARSE_BYTES + 8 * mapping->resident;
    double weighed = 0;
    for (uintptr_t start = mapping->start, end; start < mapping->end; start = end) {
        uintptr_t step = is_sparse && !record_of(heap, start) ? leaf_bytes : REGION_BYTES;
        end = (start / step + 1) * step;
        if (end > mapping->end) end = mapping->end;
        if (is_sparse) {
            struct region region = read_region(heap, start);
            if (!has_held(&region)) continue;
        }
        weighed += weigh_pages(heap, mapping, start, end);
    }
    if (is_sparse)
        look_add_outside(heap->look, OUTSIDE_MAPPINGS, fmax(mapping->proportional - weighed, 0));
}

void heap_account(struct heap *heap, const mapping_list *mappings, struct look *look,
                  struct stack_sums *sums) {
    heap->look = look;
    heap->sums = sums;
    memset(heap->pages, 0, sizeof heap->pages);
    vector_each(mapping, mappings) {
        if (!mapping->file.inode && mapping->resident > 0 && !heap_is_taps(heap, mapping))
            account_mapping(heap, mapping);
    }
    settle_region(heap);
    uint32_t begun = 0;
    read_memory(heap, heap->address + offsetof(struct growth_tables, fresh.moves_begun), &begun,
                sizeof begun);
    look->is_moving |= begun != heap->tables.fresh.moves_ended;
}
