/* Heap bugs, with things between the cause and the moment when it can be seen. A pattern returns
 * only if the allocator lets it: with 1 if the bug went unnoticed, or 0 if it did no harm. */
#include "patterns.h"

#include <malloc.h>
#include <semaphore.h>
#include <unistd.h>

/* Volatile, so that the compiler sees no error to warn of or to exploit. */
static char *volatile victim;
static void *others;
static size_t size;

/* SIZE and a count of other blocks. Live ones on both sides keep the victim's memory in use. */
static void set_up(const size_t *arguments) {
    size = arguments[0];
    filled(size);
    victim = filled(size);
    filled(size);
    others = build_list(arguments[1] * size, size, size);
}

static double twice(const size_t *arguments) {
    set_up(arguments);
    free(victim);
    free_list(others, 0);
    free(victim);
    return 1;
}

static double twice_around_refill(const size_t *arguments) {
    set_up(arguments);
    free(victim);
    free_list(others, 0);
    for (size_t i = 0; i < arguments[1] / 2; i++) {
        char *block = filled(size);
        if (block <= victim && victim < block + size) return 0;
    }
    free(victim);
    return 1;
}

static double twice_around_trim(const size_t *arguments) {
    set_up(arguments);
    free(victim);
    free_list(others, 0);
    malloc_trim(0);
    free(victim);
    return 1;
}

static void *free_all(void *done) {
    free(victim);
    free_list(others, 0);
    if (!done) return NULL;
    sem_post(done);
    for (;;) pause();
}

static double twice_after_live_thread(const size_t *arguments) {
    static sem_t done;
    sem_init(&done, 0, 0);
    set_up(arguments);
    start_thread(free_all, &done);
    sem_wait(&done);
    free(victim);
    return 1;
}

static double twice_after_ended_thread(const size_t *arguments) {
    set_up(arguments);
    pthread_join(start_thread(free_all, NULL), NULL);
    free(victim);
    return 1;
}

static void *free_again(void *freed) {
    sem_wait(freed);
    free(victim);
    return NULL;
}

static double twice_in_other_thread(const size_t *arguments) {
    static sem_t freed;
    sem_init(&freed, 0, 0);
    pthread_t thread = start_thread(free_again, &freed);
    set_up(arguments);
    free_all(NULL);
    sem_post(&freed);
    pthread_join(thread, NULL);
    return 1;
}

static double realloc_freed(const size_t *arguments) {
    set_up(arguments);
    free_all(NULL);
    victim = realloc(victim, 2 * size);
    return 1;
}

/* The buffer has been used before, so that the thread's cache takes it. */
static void free_aligned_victim(const size_t *arguments) {
    for (int round = 0; round < 3; round++) {
        victim = checked(aligned_alloc(PAGE, arguments[0]));
        free(victim);
    }
}

static double aligned_twice(const size_t *arguments) {
    free_aligned_victim(arguments);
    free(victim);
    return 1;
}

static double aligned_realloc_freed(const size_t *arguments) {
    free_aligned_victim(arguments);
    victim = realloc(victim, arguments[0]);
    return 1;
}

static double inside(const size_t *arguments) {
    victim = (char *)filled(arguments[0]) + arguments[1];
    free(victim);
    return 1;
}

/* Trimming sends what the thread has cached back to where it came from. */
static double inside_then_trim(const size_t *arguments) {
    inside(arguments);
    malloc_trim(0);
    return 1;
}

/* Writes an address over each word that could be a freed block's link. */
static double forge_link(const size_t *arguments, void *target) {
    set_up(arguments);
    void *last = filled(size);
    free_list(others, 0);
    free(last);
    free(victim);
    for (size_t word = 0; word < arguments[2]; word++) ((void *volatile *)victim)[word] = target;
    for (size_t i = 0; i < 2 * arguments[1] + 1000; i++) {
        char *block = malloc(size);
        if (block >= (char *)target && block <= (char *)target + 64) return 1;
    }
    return 0;
}

static double link_to_global(const size_t *arguments) {
    static _Alignas(PAGE) char global[PAGE];
    return forge_link(arguments, global);
}

static double link_to_live_block(const size_t *arguments) {
    void *live = calloc(1, arguments[0]);
    for (int i = 0; i < 8; i++) filled(arguments[0]);
    return forge_link(arguments, live);
}

const struct pattern bug_patterns[] = {
    {"twice", "SIZE OTHERS", twice},
    {"twice-around-refill", "SIZE OTHERS", twice_around_refill},
    {"twice-around-trim", "SIZE OTHERS", twice_around_trim},
    {"twice-after-live-thread", "SIZE OTHERS", twice_after_live_thread},
    {"twice-after-ended-thread", "SIZE OTHERS", twice_after_ended_thread},
    {"twice-in-other-thread", "SIZE OTHERS", twice_in_other_thread},
    {"realloc-freed", "SIZE OTHERS", realloc_freed},
    {"aligned-twice", "SIZE", aligned_twice},
    {"aligned-realloc-freed", "SIZE", aligned_realloc_freed},
    {"inside", "SIZE OFFSET", inside},
    {"inside-then-trim", "SIZE OFFSET", inside_then_trim},
    {"link-to-global", "SIZE OTHERS WORDS", link_to_global},
    {"link-to-live-block", "SIZE OTHERS WORDS", link_to_live_block},
    {0},
};
