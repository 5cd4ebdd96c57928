/* gt_pool against a hand-written free list and malloc. They take turns, and the ratio is the median
 * over rounds. Prints a Markdown table. */
#include "gtmalloc.h"
#include "timing.h"

#include <stdint.h>
#include <stdio.h>

enum { OBJECT_SIZE = 64, MOST_HELD = 1 << 17, PER_TURN = 1 << 20, ROUNDS = 41 };
enum source { FREE_LIST, POOL, BOUNDED_POOL, MALLOC, SOURCES };

#define INLINE static inline __attribute__((always_inline))

struct object {
    struct object *next;
    size_t payload;
};

static struct object *spares;
static struct object *held[MOST_HELD];

INLINE struct object *take(enum source source, gt_pool *pool) {
    struct object *object;
    if (source == POOL) {
        object = gt_pool_alloc(pool);
    } else if (source == FREE_LIST && spares) {
        object = spares;
        spares = object->next;
    } else {
        object = malloc(OBJECT_SIZE);
    }
    if (!object) abort();
    object->payload = 1;
    /* Stands for the program's work, and keeps the compiler from cancelling a take and a give. */
    __asm__ volatile("" : "+r"(object) : : "memory");
    return object;
}

INLINE void give(enum source source, gt_pool *pool, struct object *object) {
    if (source == POOL) {
        gt_pool_free(pool, object);
    } else if (source == FREE_LIST) {
        object->next = spares;
        spares = object;
    } else {
        free(object);
    }
    __asm__ volatile("" : : : "memory");
}

INLINE void one_at_a_time(enum source source, gt_pool *pool, size_t count) {
    (void)count;
    for (size_t i = 0; i < PER_TURN; i++) give(source, pool, take(source, pool));
}

INLINE void in_batches(enum source source, gt_pool *pool, size_t count) {
    for (size_t done = 0; done < PER_TURN; done += count) {
        for (size_t i = 0; i < count; i++) held[i] = take(source, pool);
        for (size_t i = 0; i < count; i++) give(source, pool, held[i]);
    }
}

/* `count` is a power of two. */
INLINE void at_random(enum source source, gt_pool *pool, size_t count) {
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) held[i] = take(source, pool);
    for (size_t done = count; done < PER_TURN; done++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        struct object **slot = &held[state >> 32 & (count - 1)];
        give(source, pool, *slot);
        *slot = take(source, pool);
    }
    for (size_t i = 0; i < count; i++) give(source, pool, held[i]);
}

/* Each source gets a function of its own, so that none pays for the choice. */
#define FOR_EACH_SOURCE(pattern)                                                                   \
    static void pattern##_list(gt_pool *pool, size_t count) {                                      \
        pattern(FREE_LIST, pool, count);                                                           \
    }                                                                                              \
    static void pattern##_pool(gt_pool *pool, size_t count) {                                      \
        pattern(POOL, pool, count);                                                                \
    }                                                                                              \
    static void pattern##_malloc(gt_pool *pool, size_t count) {                                    \
        pattern(MALLOC, pool, count);                                                              \
    }                                                                                              \
    static turn *const pattern##_turns[] = {pattern##_list, pattern##_pool, pattern##_pool,        \
                                            pattern##_malloc}

typedef void turn(gt_pool *pool, size_t count);
FOR_EACH_SOURCE(one_at_a_time);
FOR_EACH_SOURCE(in_batches);
FOR_EACH_SOURCE(at_random);

static void race(const char *name, turn *const *turns, size_t count) {
    double nanoseconds[SOURCES][ROUNDS], ratios[ROUNDS];
    gt_pool_options bounded = {.size = OBJECT_SIZE, .max_idle = MOST_HELD};
    gt_pool *pools[SOURCES] = {[POOL] = gt_pool_new(OBJECT_SIZE), gt_pool_new_with(&bounded)};
    if (!pools[POOL] || !pools[BOUNDED_POOL]) abort();
    for (int source = 0; source < SOURCES; source++) turns[source](pools[source], count);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < SOURCES; i++) {
            int source = (round + i) % SOURCES;
            double start = seconds_now();
            turns[source](pools[source], count);
            nanoseconds[source][round] = (seconds_now() - start) * 1e9 / PER_TURN;
        }
        ratios[round] = nanoseconds[POOL][round] / nanoseconds[FREE_LIST][round];
    }
    printf("| %s |", name);
    for (int source = 0; source < SOURCES; source++)
        printf(" %.2f |", median_of(nanoseconds[source], ROUNDS));
    printf(" %.2f |\n", median_of(ratios, ROUNDS));
    for (int source = 0; source < SOURCES; source++) gt_pool_destroy(pools[source]);
    while (spares) free(take(FREE_LIST, NULL));
}

int main(void) {
    puts("| Objects of 64 bytes | Free list, ns | gt_pool, ns | With max_idle, ns | malloc, ns "
         "| gt_pool over list |\n| --- | ---: | ---: | ---: | ---: | ---: |");
    race("One at a time", one_at_a_time_turns, 1);
    race("Batches of 8", in_batches_turns, 8);
    race("Batches of 256", in_batches_turns, 256);
    race("Batches of 131,072", in_batches_turns, MOST_HELD);
    race("Replaced at random among 4,096", at_random_turns, 4096);
    return 0;
}
