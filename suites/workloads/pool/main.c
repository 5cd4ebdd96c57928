/* pool malloc|pool|gt_pool SIZE COUNT [SCALE]: each operation takes COUNT scratch objects of SIZE
 * bytes, uses them briefly and gives them back. It prints the time for one object.
 *
 * As in a real program, the rest of the heap is not still: now and then a long-lived block is
 * replaced through malloc, whichever way the scratch objects come. */
#include "own_library.h"
#include "workload.h"

#include <gtmalloc.h>

enum { LONG_LIVED = 4096, OBJECTS_PER_REPLACEMENT = 16, MOST_AT_ONCE = 1000000 };

enum source { FROM_MALLOC, FROM_OWN_POOL, FROM_GT_POOL };

/* The start of every scratch object. */
struct scratch {
    struct scratch *next;
    uint64_t fields[3];
};

static size_t object_size;

/* The hand-written pool: a free list in front of malloc, which never gives anything back. */
static struct scratch *spares;

static struct {
    gt_pool *pool;
    __typeof__(gt_pool_alloc) *alloc;
    __typeof__(gt_pool_free) *free;
} gt;

/* What the header's inline fast paths fall back on. The brackets keep its macros off. */
void *(gt_pool_alloc)(gt_pool *pool) {
    return gt.alloc(pool);
}

void(gt_pool_free)(gt_pool *pool, void *object) {
    gt.free(pool, object);
}

static inline struct scratch *take(enum source source) {
    if (source == FROM_GT_POOL) return gt_pool_alloc(gt.pool);
    if (source == FROM_MALLOC || !spares) return malloc(object_size);
    struct scratch *object = spares;
    spares = object->next;
    return object;
}

static inline void give_back(enum source source, struct scratch *object) {
    if (source == FROM_GT_POOL) {
        gt_pool_free(gt.pool, object);
    } else if (source == FROM_MALLOC) {
        free(object);
    } else {
        object->next = spares;
        spares = object;
    }
}

/* Out of line, so that the compiler cannot fold a pool's take into its give_back. */
static __attribute__((noinline)) void use(struct scratch *object, uint64_t value) {
    for (size_t i = 0; i < COUNT_OF(object->fields); i++) object->fields[i] = value + i;
    ((volatile char *)object)[object_size - 1] = 1;
}

/* Inlined once for each source, so that no source pays for the choice. */
static inline __attribute__((always_inline)) void operate(enum source source, long operations,
                                                          long at_once, void **long_lived) {
    uint64_t state = 1;
    for (long done = 0; operations > 0; operations--) {
        struct scratch *taken = NULL;
        for (long i = 0; i < at_once; i++) {
            struct scratch *object = take(source);
            if (!object) fail("allocation");
            object->next = taken;
            use(taken = object, state);
            if (++done % OBJECTS_PER_REPLACEMENT) continue;
            void **slot = &long_lived[draw(&state, LONG_LIVED)];
            free(*slot);
            *slot = touched(16 + draw(&state, 240));
        }
        for (struct scratch *next; taken; taken = next) {
            next = taken->next;
            give_back(source, taken);
        }
    }
}

static enum source open_source(const char *name) {
    if (strcmp(name, "malloc") == 0) return FROM_MALLOC;
    if (strcmp(name, "pool") == 0) return FROM_OWN_POOL;
    if (strcmp(name, "gt_pool") != 0)
        refuse("no source named %s; choose malloc, pool or gt_pool", name);
    __typeof__(gt_pool_new) *new_pool = gtmalloc_symbol("gt_pool_new");
    gt.alloc = gtmalloc_symbol("gt_pool_alloc");
    gt.free = gtmalloc_symbol("gt_pool_free");
    if (!(gt.pool = new_pool(object_size))) fail("gt_pool_new");
    return FROM_GT_POOL;
}

int main(int argc, char **argv) {
    if (argc < 4 || argc > 5) refuse("usage: pool malloc|pool|gt_pool SIZE COUNT [SCALE]");
    object_size = (size_t)number_argument("SIZE", argv[2], sizeof(struct scratch), 16 * MIB);
    long at_once = (long)number_argument("COUNT", argv[3], 1, MOST_AT_ONCE);
    long operations = scaled(5e6 / (double)at_once, argc > 4 ? scale_argument(argv[4]) : 1);
    enum source source = open_source(argv[1]);
    void **long_lived = outside_heap(LONG_LIVED * sizeof *long_lived);

    double start = now();
    if (source == FROM_MALLOC) operate(FROM_MALLOC, operations, at_once, long_lived);
    if (source == FROM_OWN_POOL) operate(FROM_OWN_POOL, operations, at_once, long_lived);
    if (source == FROM_GT_POOL) operate(FROM_GT_POOL, operations, at_once, long_lived);
    print_figure("time", (now() - start) * 1e9 / (double)(operations * at_once), "ns");
    return 0;
}
