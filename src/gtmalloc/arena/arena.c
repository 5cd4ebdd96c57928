#include "arena/arena.h"

struct arena shared_arena = {
    .role = ARENA_SHARED,
    .fit.bins.lists = shared_arena.fit_lists,
    .registered = {&shared_arena.registered, &shared_arena.registered},
};

THREAD_LOCAL struct arena *own_arena;
_Atomic size_t thread_arena_count;

static struct {
    struct lock lock;
    struct link *arenas;
} registry = {.arenas = &shared_arena.registered};

static struct arena *arena_of_link(struct link *link) {
    return container_of(link, struct arena, registered);
}

void arena_register(struct arena *arena, enum arena_role role) {
    arena->role = role;
    arena->limit = SIZE_MAX;
    arena->fit.bins.lists = arena->fit_lists;
    /* Made inside a fork handler, it will be unlocked with the rest. */
    if (lock_all_held) store_relaxed(&arena->lock.state, LOCK_HELD);
    lock_acquire(&registry.lock);
    list_append(&registry.arenas, &arena->registered);
    store_relaxed(&thread_arena_count, load_relaxed(&thread_arena_count) + (role == ARENA_THREAD));
    lock_release(&registry.lock);
}

void arena_for_each(bool (*visit)(struct arena *arena, void *context), void *context) {
    lock_acquire(&registry.lock);
    list_for_each(link, registry.arenas) {
        struct arena *arena = arena_of_link(link);
        lock_acquire(&arena->lock);
        bool go_on = visit(arena, context);
        lock_release(&arena->lock);
        if (!go_on) break;
    }
    lock_release(&registry.lock);
}

void arena_at_fork(enum fork_step step) {
    /* The list may be read only while the registry is held. */
    if (step == BEFORE_FORK) lock_at_fork(&registry.lock, step);
    list_for_each(link, registry.arenas) lock_at_fork(&arena_of_link(link)->lock, step);
    if (step == AFTER_FORK) lock_at_fork(&registry.lock, step);
}
