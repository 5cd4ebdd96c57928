/* Calls that act on the process's heap as a whole. */
#include "gtmalloc.h"

#include "alloc/background.h"
#include "alloc/reclaim.h"
#include "api/options.h"
#include "arena/frontier.h"
#include "arena/walk.h"
#include "base/checker.h"
#include "pages/pages.h"
#include "thread/thread.h"

/* `gauntlet allocators` finds the version in the file by this prefix. */
static const char name_and_version[] = "gtmalloc version " GTMALLOC_VERSION;
#define OWN_VERSION (name_and_version + sizeof "gtmalloc version")

const char *gt_version(void) {
    return OWN_VERSION;
}

bool options_are_ours(void) {
    return gt_version() == OWN_VERSION;
}

int gt_trim(void) {
    return reclaim_all();
}

static bool verify_arena(struct arena *arena, void *fault) {
    *(const char **)fault = walk_verify(arena);
    return !*(const char **)fault;
}

const char *gt_verify(void) {
    const char *fault = NULL;
    if (thread_has_cache()) {
        struct cache *cache = thread_enter_cache();
        fault = cache_verify(cache);
        thread_leave_cache(cache);
    }
    if (!fault) arena_for_each(verify_arena, &fault);
    return fault ? fault : pages_verify();
}

void gt_set_limit(size_t bytes) {
    pages_set_limit(bytes);
    struct page_totals pages = pages_totals();
    if (bytes && pages.in_use + pages.cached > bytes) reclaim_all();
}

void gt_set_limit_handler(gt_limit_handler *handler, void *context) {
    checker_note_context(context);
    reclaim_set_handler(handler, context);
}

void gt_set_huge_pages(int enabled) {
    frontier_allow_huge_pages(enabled);
}

void gt_set_background(int enabled) {
    background_enable(enabled);
    background_start_if_wanted();
}
