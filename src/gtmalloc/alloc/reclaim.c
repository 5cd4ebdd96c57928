#include "alloc/reclaim.h"

#include "arena/block.h"
#include "pages/pages.h"
#include "thread/thread.h"

#include <errno.h>

struct handler {
    void (*call)(size_t size, void *context);
    void *context;
};

static struct lock handler_lock;
static struct handler handler;

static THREAD_LOCAL bool in_handler;

static bool release_free(struct arena *arena, void *unused) {
    (void)unused;
    block_release_free(arena);
    return true;
}

static bool trim(struct arena *arena, void *released) {
    *(bool *)released |= block_trim(arena);
    return true;
}

bool reclaim_all(void) {
    bool released = false;
    thread_flush_idle_caches();
    arena_for_each(trim, &released);
    return pages_release_cached() || released;
}

static bool call_handler(size_t size) {
    lock_acquire(&handler_lock);
    struct handler current = handler;
    lock_release(&handler_lock);
    if (!current.call || in_handler) return false;
    int saved = errno;
    in_handler = true;
    current.call(size, current.context);
    in_handler = false;
    errno = saved;
    return true;
}

bool reclaim_for_retry(size_t size, int attempt) {
    if (size >= SIZE_BEYOND_HOPE || attempt > 1) return false;
    if (attempt == 1 && !call_handler(size)) return false;
    /* Only whole units make room, under a limit or in the address space. */
    thread_flush_idle_caches();
    arena_for_each(release_free, NULL);
    pages_release_space();
    return true;
}

void reclaim_set_handler(void (*call)(size_t size, void *context), void *context) {
    lock_acquire(&handler_lock);
    handler = (struct handler){call, context};
    lock_release(&handler_lock);
}

void reclaim_at_fork(enum fork_step step) {
    lock_at_fork(&handler_lock, step);
}
