#include "arena/tenancy.h"

#include "base/meta.h"
#include "base/os.h"

enum { ARENAS_PER_PROCESSOR = 8, LEAST_LIMIT = 16, MOST_ARENAS = 1024 };

/* A slot is claimed by raising `made`, and is NULL until its arena is ready. */
static struct arena *_Atomic later_arenas[MOST_ARENAS] BULKY;
static _Atomic size_t made;

size_t tenancy_count(void) {
    return load_relaxed(&made) + 1;
}

struct arena *tenancy_arena(size_t index) {
    return index ? atomic_load_explicit(&later_arenas[index - 1], memory_order_acquire)
                 : &first_arena;
}

/* One that has the caller as its tenant; or NULL. */
static struct arena *make_arena(void) {
    size_t limit = clamp_size(ARENAS_PER_PROCESSOR * os_processors(), LEAST_LIMIT, MOST_ARENAS);
    size_t count = load_relaxed(&made);
    do
        if (count + 1 >= limit) return NULL;
    while (!atomic_compare_exchange_weak(&made, &count, count + 1));
    struct arena *arena = meta_alloc(sizeof *arena);
    if (!arena) return NULL;
    store_relaxed(&arena->tenants, 1);
    arena_register(arena, ARENA_THREADS);
    atomic_store_explicit(&later_arenas[count], arena, memory_order_release);
    return arena;
}

/* The earliest empty arena, so that the later ones fall out of use; else a new one; else the least
 * crowded. */
struct arena *tenancy_start(void) {
    struct arena *quietest = &first_arena;
    for (size_t i = 0; i < tenancy_count(); i++) {
        struct arena *arena = tenancy_arena(i);
        if (!arena) continue;
        uint32_t tenants = load_relaxed(&arena->tenants);
        if (!tenants && atomic_compare_exchange_strong(&arena->tenants, &tenants, 1)) return arena;
        if (tenants < load_relaxed(&quietest->tenants)) quietest = arena;
    }
    struct arena *fresh = make_arena();
    if (fresh) return fresh;
    atomic_fetch_add(&quietest->tenants, 1);
    return quietest;
}

void tenancy_end(struct arena **home) {
    if (*home) atomic_fetch_sub(&(*home)->tenants, 1);
    *home = NULL;
}
