// Memory for the tap's tables, in powers of two. It comes from the kernel and not from the
// allocator, whose heap must stay as it would be without us.
#include "tap.h"

#include <string.h>
#include <sys/mman.h>

enum {
    ORDERS = MOST_TABLE_ORDER + 4,
    FIRST_CHUNK = 4 << 20,
    WARM_SPARES = 2, // of each size keep their pages, for tables that grow and shrink by turns
};

// Pieces that have no pages cannot hold a link, so the first piece of each group lists the others.
struct spare {
    struct spare *next;
    size_t cold_count;
    void *cold[];
};

// All under tables->fresh.storage_locked.
static struct spare *warm[ORDERS], *groups[ORDERS];
static unsigned warm_count[ORDERS];
static char *unused, *chunk_end;
static size_t total;

void storage_note_extent(const void *start, size_t size) {
    uintptr_t page = (uintptr_t)1 << page_shift;
    tables->extents[tables->extent_count] = (struct extent_of_tap){
        (uintptr_t)start & -page, ((uintptr_t)start + size + page - 1) & -page};
    tables->extent_count++;
}

// Each chunk adds half to the total, so that the extents never run out.
static bool add_chunk(void) {
    size_t size = FIRST_CHUNK + total / 2 / FIRST_CHUNK * FIRST_CHUNK;
    if (tables->extent_count == GROWTH_EXTENTS) return false;
    char *chunk = map_directly(NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (chunk == MAP_FAILED) return false;
    madvise(chunk, size, MADV_NOHUGEPAGE);
    storage_note_extent(chunk, size);
    total += size;
    chunk_end = unused = chunk;
    chunk_end += size;
    return true;
}

// Small pieces come from the end of the chunk and whole pages from its start, so that little is
// lost to alignment.
static void *carve(size_t size) {
    if ((size_t)(chunk_end - unused) < 2 * size && !add_chunk()) return NULL;
    if (size >> page_shift) return (unused += size) - size;
    return chunk_end -= size + (uintptr_t)chunk_end % size;
}

static void *take_locked(unsigned order, bool *is_zero) {
    struct spare *piece = warm[order], *group = groups[order];
    if (piece) {
        warm[order] = piece->next;
        warm_count[order]--;
        return piece;
    }
    if (group && !group->cold_count) {
        groups[order] = group->next;
        return group;
    }
    *is_zero = true;
    return group ? group->cold[--group->cold_count] : carve((size_t)1 << order);
}

void *storage_take(unsigned order) {
    int saved_errno = errno;
    bool is_zero = false;
    lock(&tables->fresh.storage_locked);
    void *memory = take_locked(order, &is_zero);
    unlock(&tables->fresh.storage_locked);
    if (!memory) tables->incomplete = true;
    if (memory && !is_zero) memset(memory, 0, (size_t)1 << order);
    errno = saved_errno;
    return memory;
}

// A fork may copy these lists at any point, so each is changed by one last store.
static void push(struct spare **list, struct spare *piece) {
    piece->next = *list;
    piece->cold_count = 0;
    atomic_thread_fence(memory_order_release);
    *list = piece;
}

static void give_cold(void *memory, unsigned order) {
    enum { GROUP = (SMALLEST_PAGE - sizeof(struct spare)) / sizeof(void *) };
    struct spare *group = groups[order];
    if (!group || group->cold_count == GROUP) {
        push(&groups[order], memory);
        return;
    }
    group->cold[group->cold_count] = memory;
    atomic_thread_fence(memory_order_release);
    group->cold_count++;
}

void storage_give(void *memory, unsigned order) {
    int saved_errno = errno;
    lock(&tables->fresh.storage_locked);
    // The kernel refuses to drop pages that the program has locked.
    if (order >= page_shift && warm_count[order] >= WARM_SPARES &&
        madvise(memory, (size_t)1 << order, MADV_DONTNEED) == 0) {
        give_cold(memory, order);
    } else {
        push(&warm[order], memory);
        warm_count[order]++;
    }
    unlock(&tables->fresh.storage_locked);
    errno = saved_errno;
}
