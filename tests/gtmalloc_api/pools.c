#include "cases.h"
#include "figures.h"

#include <errno.h>
#include <string.h>

static struct {
    size_t built, reset, destroyed;
    bool refuse;
} calls;

/* A scratch object with a buffer that is worth keeping. */
struct scratch {
    char *buffer;
    size_t length;
};

static int build(void *object, void *context) {
    CHECK(context == &calls);
    if (calls.refuse) return 1;
    calls.built++;
    *(struct scratch *)object = (struct scratch){malloc(100), 0};
    return 0;
}

static void reset(void *object, void *context) {
    CHECK(context == &calls);
    calls.reset++;
    ((struct scratch *)object)->length = 0;
}

static void destroy(void *object, void *context) {
    CHECK(context == &calls);
    calls.destroyed++;
    free(((struct scratch *)object)->buffer);
}

static gt_pool *scratch_pool(size_t max_idle) {
    gt_pool_options options = {sizeof(struct scratch), 0, max_idle, build, reset, destroy, &calls};
    gt_pool *pool = gt_pool_new_with(&options);
    CHECK(pool);
    return pool;
}

/* Holds `count` objects at once, each filled with a byte of its own, and gives them back. */
static void cycle(gt_pool *pool, size_t count, size_t size, size_t alignment) {
    unsigned char **held = malloc(count * sizeof *held);
    for (size_t i = 0; i < count; i++) {
        held[i] = i % 2 ? gt_pool_alloc(pool) : (gt_pool_alloc)(pool);
        CHECK(held[i] && (uintptr_t)held[i] % alignment == 0);
        memset(held[i], (int)(i % 251), size);
    }
    for (size_t i = 0; i < count; i++) {
        CHECK(!size || (held[i][0] == i % 251 && held[i][size - 1] == i % 251));
        if (i % 3)
            gt_pool_free(pool, held[i]);
        else
            (gt_pool_free)(pool, held[i]);
    }
    free(held);
}

CASE(pools_serve_every_size_and_alignment, ANYWHERE) {
    for (size_t i = 0; telling_sizes[i] < MIB; i++) {
        for (size_t alignment = 1; alignment <= 64 * KIB; alignment *= 16) {
            gt_pool_options options = {
                .size = telling_sizes[i], .alignment = alignment, .max_idle = i % 2 * 100};
            gt_pool *pool = gt_pool_new_with(&options);
            for (int round = 0; round < 2; round++)
                cycle(pool, 20, options.size, alignment < 16 ? 16 : alignment);
            CHECK(gt_pool_idle(pool) == 20);
            gt_pool_destroy(pool);
        }
    }
    CHECK_HEAP();
}

CASE(a_pool_returns_the_object_last_freed_and_ignores_null, ANYWHERE) {
    gt_pool *pools[] = {gt_pool_new(24), scratch_pool(0)};
    for (size_t i = 0; i < 2; i++) {
        void *outer = gt_pool_alloc(pools[i]), *inner = gt_pool_alloc(pools[i]);
        gt_pool_free(pools[i], inner);
        gt_pool_free(pools[i], NULL);
        (gt_pool_free)(pools[i], NULL);
        gt_pool_free(pools[i], outer);
        CHECK(gt_pool_idle(pools[i]) == 2);
        CHECK(gt_pool_alloc(pools[i]) == outer && gt_pool_alloc(pools[i]) == inner);
    }
    gt_pool_destroy(NULL);
}

CASE(an_object_stays_built_between_uses, ANYWHERE) {
    size_t before = in_use();
    gt_pool *pool = scratch_pool(0);
    struct scratch *first = gt_pool_alloc(pool);
    char *buffer = first->buffer;
    first->length = 7;
    gt_pool_free(pool, first);
    struct scratch *again = gt_pool_alloc(pool);
    CHECK(again == first && again->buffer == buffer && again->length == 0);
    CHECK(calls.built == 1 && calls.reset == 1 && calls.destroyed == 0);
    cycle(pool, 50, 0, 16);
    gt_pool_destroy(pool);
    CHECK(calls.built == 51 && calls.destroyed == 51 && in_use() == before);
}

CASE(a_constructor_that_fails_leaves_nothing_behind, ANYWHERE) {
    gt_pool *pool = scratch_pool(0);
    size_t before = in_use();
    calls.refuse = true;
    CHECK_FAILS(gt_pool_alloc(pool), ENOMEM);
    CHECK(in_use() == before);
    calls.refuse = false;
    CHECK(gt_pool_alloc(pool));
    gt_pool_destroy(pool);
    CHECK(calls.destroyed == 1);
}

CASE(a_cap_bounds_the_idle_objects, ANYWHERE) {
    for (size_t cap = 1; cap < 100; cap = 3 * cap + 2) {
        calls.destroyed = 0;
        gt_pool *built = scratch_pool(cap);
        gt_pool *bare = gt_pool_new_with(&(gt_pool_options){.size = 40, .max_idle = cap});
        cycle(built, 200, 0, 16);
        cycle(bare, 200, 40, 16);
        CHECK(gt_pool_idle(built) == cap && gt_pool_idle(bare) == cap);
        CHECK(calls.destroyed == 200 - cap);
    }
}

CASE(a_trim_gives_memory_back, NATIVE) {
    for (size_t cap = 0; cap <= MIB; cap += MIB) {
        gt_pool *pool = gt_pool_new_with(&(gt_pool_options){.size = 200, .max_idle = cap});
        size_t before = status_bytes("RssAnon");
        cycle(pool, 100000, 200, 16);
        CHECK(status_bytes("RssAnon") > before + 18 * MIB);
        gt_pool_trim(pool, 10);
        CHECK(gt_pool_idle(pool) == 10 && status_bytes("RssAnon") < before + MIB);
        cycle(pool, 1000, 200, 16);
        gt_pool_trim(pool, 0);
        CHECK(gt_pool_idle(pool) == 0 && statistics().classes[200 / 16].held.now == 0);
        CHECK_HEAP();
    }
}

/* Each node is built with a child from the same pool, down to a depth. */
static gt_pool *nodes;

static int build_node(void *object, void *depth) {
    calls.built++;
    *(void **)object = ++*(int *)depth < 40 ? gt_pool_alloc(nodes) : NULL;
    --*(int *)depth;
    return 0;
}

static void destroy_node(void *object, void *depth) {
    (void)depth;
    calls.destroyed++;
    gt_pool_free(nodes, *(void **)object);
}

CASE(callbacks_may_use_their_own_pool, ANYWHERE) {
    int depth = 0;
    nodes = gt_pool_new_with(&(gt_pool_options){
        .size = 8, .construct = build_node, .destruct = destroy_node, .context = &depth});
    gt_pool_free(nodes, gt_pool_alloc(nodes));
    CHECK(calls.built == 40 && gt_pool_idle(nodes) == 1);
    gt_pool_trim(nodes, 0);
    CHECK(calls.destroyed == 40 && gt_pool_idle(nodes) == 0);
    CHECK(gt_pool_alloc(nodes));
    gt_pool_destroy(nodes);
    CHECK(calls.built == 80 && calls.destroyed == 80);
}

static void trim_pool(size_t size, void *pool) {
    (void)size;
    calls.reset++;
    gt_pool_trim(pool, 0);
}

CASE(a_limit_handler_may_trim_the_pool_that_is_growing, ANYWHERE) {
    enum { COUNT = 70000 };
    static void *held[COUNT];
    gt_pool *pool = gt_pool_new_with(&(gt_pool_options){.size = 64, .max_idle = COUNT});
    for (size_t i = 0; i < COUNT; i++) held[i] = gt_pool_alloc(pool);
    gt_trim();
    gt_set_limit(statistics().resident.now + 512 * KIB);
    gt_set_limit_handler(trim_pool, pool);
    for (size_t i = 0; i < COUNT; i++) gt_pool_free(pool, held[i]);
    CHECK(calls.reset > 0);
    gt_set_limit(0);
    cycle(pool, COUNT, 64, 16);
    CHECK_HEAP();
}

static void *cycle_elsewhere(void *pool) {
    cycle(pool, 3000, 48, 16);
    gt_pool_trim(pool, 5);
    return NULL;
}

CASE(a_pool_may_pass_between_threads, ANYWHERE) {
    gt_pool *pool = gt_pool_new(48);
    cycle(pool, 100, 48, 16);
    join_thread(start_thread(cycle_elsewhere, pool));
    cycle(pool, 3000, 48, 16);
    CHECK_HEAP();
}

CASE(bad_pools_are_refused, ANYWHERE) {
    CHECK_FAILS(gt_pool_new(0), EINVAL);
    CHECK_FAILS(gt_pool_new(SIZE_MAX), ENOMEM);
    CHECK_FAILS(gt_pool_new_with(NULL), EINVAL);
    CHECK_FAILS(gt_pool_new_with(&(gt_pool_options){.size = 8, .alignment = 24}), EINVAL);
    CHECK_FAILS(gt_pool_new_with(&(gt_pool_options){.size = 8, .alignment = SIZE_MAX / 2 + 1}),
                ENOMEM);
}

static int count_built(void *object, void *count) {
    (void)object;
    ++*(size_t *)count;
    return 0;
}

static void count_destructed(void *object, void *count) {
    (void)object;
    --*(size_t *)count;
}

CASE(every_destructor_runs_at_the_memory_limit, ANYWHERE) {
    for (size_t size = 16; size < MIB; size *= 9) {
        for (size_t max_idle = 0; max_idle <= 3; max_idle += 3) {
            size_t alive = 0;
            gt_pool *pool = gt_pool_new_with(
                &(gt_pool_options){size, 0, max_idle, count_built, NULL, count_destructed, &alive});
            gt_set_limit(16 * MIB);
            void *first[5];
            for (size_t i = 0; i < 5; i++) first[i] = gt_pool_alloc(pool);
            while (gt_pool_alloc(pool)) continue;
            CHECK(alive * size > 4 * MIB);
            for (size_t i = 0; i < 5; i++) gt_pool_free(pool, first[i]);
            CHECK(gt_pool_idle(pool) == (max_idle ? max_idle : 5));
            gt_pool_trim(pool, 1);
            gt_set_limit(1);
            gt_pool_destroy(pool);
            gt_set_limit(0);
            CHECK(alive == 0);
        }
    }
}
