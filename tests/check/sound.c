/* Correct programs, which must get the usual answers and no report. */
#include "subject.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define FAILS(call, error) (errno = 0, REQUIRE(!(call) && errno == (error)))

static volatile size_t most = SIZE_MAX, odd = 48;

static void use(void *block, size_t alignment, size_t size) {
    REQUIRE(block && (uintptr_t)hide(block) % alignment == 0 && malloc_usable_size(block) >= size);
    memset(block, 1, malloc_usable_size(block));
    REQUIRE(!size || realloc(hide(block), malloc_usable_size(block)) == block);
    free(block);
}

CASE corner_cases(void) {
    size_t page = (size_t)getpagesize();
    errno = EDOM;
    for (size_t size = 0; size < 300; size++) use(malloc(size), 16, size);
    for (size_t power = 1; power <= 1 << 22; power *= 2) use(aligned_alloc(power, 3), power, 3);
    use(realloc(NULL, 0), 16, 0);
    use(memalign(odd, 10), 64, 10);
    use(memalign(odd / 16, 10), 16, 10);
    use(valloc(1), page, 1);
    use(pvalloc(1), page, page);
    use(malloc(9 << 20), 16, 9 << 20);
    REQUIRE(!realloc(malloc(1), 0) && !malloc_usable_size(NULL) && errno == EDOM);

    void *block = strdup("whole"), *result = block;
    FAILS(malloc(most), ENOMEM);
    FAILS(malloc(most >> 17), ENOMEM);
    FAILS(calloc(most / 2 + 2, 2), ENOMEM);
    FAILS(realloc(hide(block), most), ENOMEM);
    FAILS(reallocarray(hide(block), most / 2 + 2, 2), ENOMEM);
    FAILS(pvalloc(most), ENOMEM);
    FAILS(aligned_alloc(odd, 48), EINVAL);
    FAILS(memalign(most / 2 + 1, 1), ENOMEM);
    FAILS(memalign(most / 2 + 2, 1), EINVAL);
    REQUIRE(posix_memalign(&result, 4, 1) == EINVAL && posix_memalign(&result, odd, 1) == EINVAL);
    REQUIRE(posix_memalign(&result, 64, most) == ENOMEM && result == block);
    REQUIRE(strcmp(block, "whole") == 0 && mallinfo2().uordblks > 0);
    free(block);
}

enum { SLOTS = 512, THREADS = 4, STEPS = 20000 };

static unsigned char *_Atomic slots[SLOTS];

static void *trade(void *first_seed) {
    unsigned seed = *(unsigned *)first_seed;
    for (int step = 0; step < STEPS; step++) {
        size_t size = (size_t)rand_r(&seed) % (step % 64 ? 200 : 100000) + 1;
        unsigned char *block = calloc(1, size);
        REQUIRE(block && !block[0] && !block[size - 1]);
        memset(block, (int)size, size);
        block = atomic_exchange(&slots[rand_r(&seed) % SLOTS], block);
        if (!block) continue;
        size = malloc_usable_size(block);
        block = realloc(block, size + (size_t)step % 2);
        REQUIRE(block && block[size - 1] == (unsigned char)size);
        free(block);
    }
    return NULL;
}

CASE threads_and_forks(void) {
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i;
        pthread_create(&threads[i], NULL, trade, &seeds[i]);
    }
    for (int i = 0, status; i < 10; i++) {
        if (fork() == 0) {
            free(hide(malloc(100)));
            _exit(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

CASE the_quarantine_gives_way(void) {
    setrlimit(RLIMIT_AS, &(struct rlimit){512 << 20, 512 << 20});
    for (int i = 0; i < 20; i++) {
        char *block = hide(malloc(200 << 20));
        REQUIRE(block);
        free(block);
    }
}

RUN_CASES(ENTRY(corner_cases), ENTRY(threads_and_forks), ENTRY(the_quarantine_gives_way))
