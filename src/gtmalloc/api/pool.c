/* gt_pool: a list or a stack of idle objects, as gtmalloc.h explains, over a heap of its own.
 *
 * Callbacks may use the pool, so each runs while the pool is consistent. Memory comes
 * through the public names, which the checker replaces. */
#include "alloc/resize.h"
#include "api/heap.h"
#include "pages/pages.h"

#include <errno.h>

#undef gt_pool_alloc
#undef gt_pool_free

enum { FIRST_CAPACITY = 16 };

struct gt_pool {
    struct gt_pool_front idle; /* With a reset callback, `end` is `bottom`: no free is inline. */
    /* With a destructor, the stack has room for all objects that are built. gt_pool_destroy lists
     * them there, and so needs no memory. */
    size_t capacity, built;
    gt_pool_options options;
    gt_heap *heap;
    bool is_dying;
};

static void set_capacity(gt_pool *pool, size_t capacity);

gt_pool *gt_pool_new_with(const gt_pool_options *options) {
    if (!options || !options->size || (options->alignment && !is_power_of_two(options->alignment)))
        return alloc_fail(EINVAL);
    if ((options->size | options->alignment) >= SIZE_BEYOND_HOPE) return alloc_fail(ENOMEM);
    bool stacks = options->max_idle || options->construct || options->reset || options->destruct;
    char *record = gt_aligned_alloc(CACHE_LINE, GT_POOL_STACKS + sizeof(gt_pool));
    gt_heap *heap = record ? gt_heap_new() : NULL;
    if (!heap) {
        gt_free(record);
        return NULL;
    }
    gt_pool *pool = (gt_pool *)(record + (stacks ? GT_POOL_STACKS : 0));
    *pool = (gt_pool){.options = *options, .heap = heap};
    pool->options.alignment = max_size(options->alignment, MIN_ALIGNMENT);
    if (!options->max_idle) pool->options.max_idle = SIZE_MAX;
    if (options->destruct) set_capacity(pool, FIRST_CAPACITY);
    return pool;
}

gt_pool *gt_pool_new(size_t size) {
    return gt_pool_new_with(&(gt_pool_options){.size = size});
}

static size_t stacked(const gt_pool *pool) {
    return pool->capacity ? (size_t)(pool->idle.top - pool->idle.bottom) : 0;
}

size_t gt_pool_idle(const gt_pool *pool) {
    size_t count = stacked(pool);
    for (const void *object = pool->idle.list; object; object = *(void *const *)object) count++;
    return count;
}

static size_t room_for_all(const gt_pool *pool) {
    return pool->options.destruct ? pool->built : 0;
}

/* Does nothing when out of memory. The stack is read only after the allocation, which may call the
 * limit handler, which may use this pool. */
static void set_capacity(gt_pool *pool, size_t capacity) {
    int saved = errno;
    void **bottom = gt_malloc(capacity * sizeof *bottom);
    errno = saved;
    size_t count = stacked(pool);
    if (!bottom || count > capacity || room_for_all(pool) > capacity) {
        gt_free(bottom);
        return;
    }
    if (count) memcpy(bottom, pool->idle.bottom, count * sizeof *bottom);
    gt_free(pool->idle.bottom);
    pool->capacity = capacity;
    pool->idle.top = bottom + count;
    pool->idle.bottom = bottom;
    pool->idle.end =
        bottom + (pool->options.reset ? 0 : min_size(capacity, pool->options.max_idle));
}

/* An object counts from before its callbacks run, since they may use the pool. */
static void *build(gt_pool *pool) {
    const gt_pool_options *options = &pool->options;
    pool->built++;
    if (pool->capacity < room_for_all(pool))
        set_capacity(pool, max_size(pool->built + pool->built / 2, FIRST_CAPACITY));
    void *object = pool->capacity < room_for_all(pool)
                       ? NULL
                       : gt_heap_aligned_alloc(pool->heap, options->alignment, options->size);
    if (object && (!options->construct || options->construct(object, options->context) == 0))
        return object;
    pool->built--;
    gt_free(object);
    return alloc_fail(ENOMEM);
}

void *gt_pool_alloc(gt_pool *pool) {
    void *object = pool->idle.list;
    if (likely(object)) {
        pool->idle.list = *(void *const *)object;
        return object;
    }
    if (stacked(pool)) return *--pool->idle.top;
    return pool->is_dying ? alloc_fail(EINVAL) : build(pool);
}

static bool make_room(gt_pool *pool) {
    size_t most = pool->options.max_idle;
    if (stacked(pool) == pool->capacity && pool->capacity < most)
        set_capacity(pool, min_size(max_size(2 * pool->capacity, FIRST_CAPACITY), most));
    return stacked(pool) < min_size(pool->capacity, most);
}

static void discard(gt_pool *pool, void *object) {
    if (pool->options.destruct) pool->options.destruct(object, pool->options.context);
    gt_free(object);
    pool->built--;
}

static NOINLINE void stack_or_discard(gt_pool *pool, void *object) {
    if (!object || pool->is_dying) return;
    if (pool->options.reset) pool->options.reset(object, pool->options.context);
    if (make_room(pool))
        *pool->idle.top++ = object;
    else
        discard(pool, object);
}

void gt_pool_free(gt_pool *pool, void *object) {
    if (unlikely(!object || (uintptr_t)pool & GT_POOL_STACKS)) {
        stack_or_discard(pool, object);
        return;
    }
    *(void **)object = pool->idle.list;
    pool->idle.list = object;
}

static void trim_list(void **link, size_t keep) {
    for (; *link && keep; keep--) link = *link;
    for (void *object; (object = *link); gt_free(object)) *link = *(void *const *)object;
}

void gt_pool_trim(gt_pool *pool, size_t keep) {
    if (pool->is_dying) return;
    trim_list(&pool->idle.list, keep);
    while (stacked(pool) > keep) discard(pool, *--pool->idle.top);
    size_t capacity = max_size(max_size(stacked(pool), room_for_all(pool)), FIRST_CAPACITY);
    if (capacity < pool->capacity) set_capacity(pool, capacity);
    heap_trim(pool->heap);
    thread_flush_large();
    pages_release_cached(false);
}

void gt_pool_destroy(gt_pool *pool) {
    if (!pool) return;
    /* A destructor may hand back objects that it holds; the list has those anyway. */
    pool->is_dying = true;
    void **objects = pool->idle.top = pool->idle.end = pool->idle.bottom;
    size_t count = pool->options.destruct ? heap_list(pool->heap, objects, pool->capacity) : 0;
    for (size_t i = 0; i < count; i++) pool->options.destruct(objects[i], pool->options.context);
    gt_heap_destroy(pool->heap);
    gt_free(objects);
    gt_free(align_down((char *)pool, CACHE_LINE));
}
