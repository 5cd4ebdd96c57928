/* Runs under a preloaded allocator: random calls from two threads, with every block's contents,
 * alignment and size checked, and then the corner cases. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                    \
        _exit(1);                                                                                  \
    } while (0)

enum { SLOTS = 300, STEPS = 15000 };

struct slot {
    unsigned char *block, mark;
    size_t size;
};

static void check_filled(const unsigned char *block, size_t size, unsigned char mark) {
    CHECK(size == 0 || (block[0] == mark && memcmp(block, block + 1, size - 1) == 0));
}

static unsigned char *replacement(const struct slot *slot, size_t size, unsigned *seed) {
    int kind = rand_r(seed) % 8;
    if (kind == 0) {
        unsigned char *block = realloc(slot->block, size);
        CHECK(block);
        check_filled(block, size < slot->size ? size : slot->size, slot->mark);
        return block;
    }
    free(slot->block);
    size_t alignment = kind == 1 ? (size_t)32 << rand_r(seed) % 9 : 16;
    unsigned char *block = kind == 1   ? memalign(alignment, size)
                           : kind == 2 ? calloc(1, size)
                                       : malloc(size);
    CHECK(block && (uintptr_t)block % alignment == 0);
    if (kind == 2) check_filled(block, size, 0);
    return block;
}

static void *churn(void *seed) {
    struct slot slots[SLOTS] = {0};
    for (int step = 0; step < STEPS; step++) {
        struct slot *slot = &slots[rand_r(seed) % SLOTS];
        size_t most = (size_t)2 << rand_r(seed) % 15, size = 1 + rand_r(seed) % most;
        check_filled(slot->block, slot->size, slot->mark);
        slot->block = replacement(slot, size, seed);
        slot->size = malloc_usable_size(slot->block);
        slot->mark = step % 255 + 1;
        CHECK(slot->size >= size);
        memset(slot->block, slot->mark, slot->size);
    }
    for (int i = 0; i < SLOTS; i++) free(slots[i].block);
    return NULL;
}

static void check_refusals(void) {
    volatile size_t huge = SIZE_MAX - 8;
    void *block = NULL;
    CHECK(!malloc(huge) && errno == ENOMEM);
    CHECK(!calloc(huge / 2, 4));
    CHECK(!pvalloc(huge));
    CHECK(posix_memalign(&block, 24, 8) == EINVAL && !block);
    CHECK(posix_memalign(&block, 64, huge) == ENOMEM && !block);
}

/* The other thread is allocating meanwhile, and must not leave the child a held lock. */
static void check_forks(void) {
    for (int i = 0; i < 10; i++) {
        int status = -1;
        pid_t child = fork();
        if (child == 0) _exit(!malloc(100));
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

int main(void) {
    unsigned seeds[] = {1, 2};
    pthread_t other;
    CHECK(pthread_create(&other, NULL, churn, &seeds[0]) == 0);
    check_forks();
    churn(&seeds[1]);
    pthread_join(other, NULL);
    check_refusals();
    /* glibc's own heap would have grown, had the preloaded library not served these calls. */
    CHECK(mallinfo2().arena == 0);
    return 0;
}
