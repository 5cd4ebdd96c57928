#include "arena/arena.h"

#include "pages/pages.h"

struct arena first_arena = {
    .role = ARENA_THREADS,
    .mixed.lists = first_arena.mixed_lists,
    .medium.fit.bins.lists = first_arena.fit_lists,
    .registered = {&first_arena.registered, &first_arena.registered},
};

static struct {
    struct lock lock;
    struct link *arenas;
} registry = {.arenas = &first_arena.registered};

static struct arena *arena_of_link(struct link *link) {
    return container_of(link, struct arena, registered);
}

void arena_register(struct arena *arena, enum arena_role role) {
    arena->role = role;
    arena->limit = SIZE_MAX;
    arena->mixed.lists = arena->mixed_lists;
    arena->medium.fit.bins.lists = arena->fit_lists;
    /* Made inside a fork handler, it will be unlocked with the rest. */
    if (lock_all_held) store_relaxed(&arena->lock.state, LOCK_HELD);
    lock_acquire(&registry.lock);
    list_append(&registry.arenas, &arena->registered);
    lock_release(&registry.lock);
}

void arena_report_idle(struct arena *arena) {
    if (arena == &first_arena || arena->role != ARENA_THREADS) return;
    size_t held = (arena->units_in_use + arena->spare_count) * UNIT + arena->medium.held.bytes -
                  arena->medium.unproven + frontier_own_bytes(&arena->frontier);
    size_t idle = excess_over(held, 2 * arena_out_without_large(arena));
    if (idle == arena->reported_idle) return;
    pages_count_idle((ptrdiff_t)(idle - arena->reported_idle));
    arena->reported_idle = idle;
}

void arena_for_each(bool (*visit)(struct arena *arena, void *context), void *context) {
    lock_acquire(&registry.lock);
    list_for_each(link, registry.arenas) {
        struct arena *arena = arena_of_link(link);
        arena_lock(arena);
        bool go_on = visit(arena, context);
        arena_unlock(arena);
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

void arena_after_fork(void) {
    frontier_after_fork();
    list_for_each(link, registry.arenas) {
        struct arena *arena = arena_of_link(link);
        /* A write would cost the child a page for each arena. */
        if (arena->frontier.handed_out) arena->frontier.handed_out = 0;
        if (arena->medium.allowance) arena->medium.allowance = 0;
    }
}
