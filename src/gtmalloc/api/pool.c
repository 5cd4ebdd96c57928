/* gt_pool: a stack of idle objects over a heap of its own. The stack is an array, not a list
 * through the objects, so they stay built, and the bound on it costs no count.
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
    struct gt_pool_stack idle; /* With a reset callback, `end` is `bottom`: no free is inline. */
    size_t capacity;
    gt_pool_options options;
    gt_heap *heap;
    bool is_dying;
};

gt_pool *gt_pool_new_with(const gt_pool_options *options) {
    if (!options || !options->size || (options->alignment && !is_power_of_two(options->alignment)))
        return alloc_fail(EINVAL);
    if (options->size >= SIZE_BEYOND_HOPE) return alloc_fail(ENOMEM);
    gt_pool *pool = gt_malloc(sizeof *pool);
    if (!pool) return NULL;
    *pool = (gt_pool){.options = *options, .heap = gt_heap_new()};
    if (!pool->heap) {
        gt_free(pool);
        return NULL;
    }
    pool->options.alignment = max_size(options->alignment, MIN_ALIGNMENT);
    if (!options->max_idle) pool->options.max_idle = SIZE_MAX;
    return pool;
}

gt_pool *gt_pool_new(size_t size) {
    return gt_pool_new_with(&(gt_pool_options){.size = size});
}

size_t gt_pool_idle(const gt_pool *pool) {
    return (size_t)(pool->idle.top - pool->idle.bottom);
}

void *gt_pool_alloc(gt_pool *pool) {
    if (gt_pool_idle(pool)) return *--pool->idle.top;
    if (pool->is_dying) return alloc_fail(EINVAL);
    const gt_pool_options *options = &pool->options;
    void *object = gt_heap_aligned_alloc(pool->heap, options->alignment, options->size);
    if (!object || !options->construct || options->construct(object, options->context) == 0)
        return object;
    gt_free(object);
    return alloc_fail(ENOMEM);
}

/* Does nothing when out of memory. The stack is read only after the allocation, which may call the
 * limit handler, which may use this pool. */
static void set_capacity(gt_pool *pool, size_t capacity) {
    int saved = errno;
    void **bottom = gt_malloc(capacity * sizeof *bottom);
    errno = saved;
    size_t count = gt_pool_idle(pool);
    if (!bottom || count > capacity) {
        gt_free(bottom);
        return;
    }
    if (count) memcpy(bottom, pool->idle.bottom, count * sizeof *bottom);
    gt_free(pool->idle.bottom);
    pool->capacity = capacity;
    pool->idle = (struct gt_pool_stack){.top = bottom + count,
                                        .bottom = bottom,
                                        .end = bottom + (pool->options.reset ? 0 : capacity)};
}

static bool make_room(gt_pool *pool) {
    size_t most = pool->options.max_idle;
    if (gt_pool_idle(pool) == pool->capacity && pool->capacity < most)
        set_capacity(pool, min_size(max_size(2 * pool->capacity, FIRST_CAPACITY), most));
    return gt_pool_idle(pool) < pool->capacity;
}

static int destruct(void *object, size_t size, void *context) {
    (void)size;
    const gt_pool_options *options = context;
    if (options->destruct) options->destruct(object, options->context);
    return 0;
}

static void discard(gt_pool *pool, void *object) {
    destruct(object, 0, &pool->options);
    gt_free(object);
}

void gt_pool_free(gt_pool *pool, void *object) {
    if (!object || pool->is_dying) return;
    if (pool->options.reset) pool->options.reset(object, pool->options.context);
    if (make_room(pool))
        *pool->idle.top++ = object;
    else
        discard(pool, object);
}

void gt_pool_trim(gt_pool *pool, size_t keep) {
    if (pool->is_dying) return;
    while (gt_pool_idle(pool) > keep) discard(pool, *--pool->idle.top);
    size_t capacity = max_size(gt_pool_idle(pool), FIRST_CAPACITY);
    if (capacity < pool->capacity) set_capacity(pool, capacity);
    heap_trim(pool->heap);
    pages_release_cached();
}

void gt_pool_destroy(gt_pool *pool) {
    if (!pool) return;
    /* A destructor may hand back objects that it holds; the walk reaches those anyway. */
    pool->is_dying = true;
    struct gt_pool_stack idle = pool->idle;
    pool->idle.top = pool->idle.end = idle.bottom;
    if (pool->options.destruct && gt_heap_walk(pool->heap, destruct, &pool->options) < 0)
        while (idle.top != idle.bottom) destruct(*--idle.top, 0, &pool->options);
    gt_heap_destroy(pool->heap);
    gt_free(idle.bottom);
    gt_free(pool);
}
