/* More threads than arenas work in bursts and doze, while sizes drift and a few blocks outlive
 * their kind. Meanwhile the main thread trims, grows the heap and forks. So caches are taken back
 * from threads that are about to use them, and slabs change their use round live blocks.
 *
 *   crowd SEED [THREADS [BURSTS]]
 */
#include "check.h"
#include "gtmalloc.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 256, SLOTS = 600, SHARED = 512, STEPS_IN_A_BURST = 1500 };

/* Every block starts with its size, and goes on with a byte that follows from that. */
static _Atomic(size_t *) shared[SHARED];
static atomic_size_t threads_at_work;
static size_t bursts = 8;

/* Of a long block, only the ends are used. */
static size_t used_at_each_end(size_t size) {
    size_t rest = size - sizeof size;
    return rest < 6 * KIB ? rest : 6 * KIB;
}

static size_t *marked(size_t *block, size_t size) {
    CHECK(block && malloc_usable_size(block) >= size);
    size_t used = used_at_each_end(size);
    *block = size;
    memset(block + 1, (uint8_t)size | 1, used);
    memset((char *)block + size - used, (uint8_t)size | 1, used);
    return block;
}

static void check_marks(const size_t *block) {
    size_t size = *block, used = used_at_each_end(size);
    CHECK(size >= sizeof size && size <= malloc_usable_size((void *)block));
    CHECK(is_filled(block + 1, used, (uint8_t)size | 1));
    CHECK(is_filled((const char *)block + size - used, used, (uint8_t)size | 1));
}

static void drop(size_t *block) {
    if (block) check_marks(block);
    free(block);
}

static size_t *resized(size_t *block, size_t size) {
    check_marks(block);
    size_t old_size = *block, kept = used_at_each_end(size < old_size ? size : old_size);
    block = realloc(block, size);
    CHECK(block && *block == old_size && is_filled(block + 1, kept, (uint8_t)old_size | 1));
    return marked(block, size);
}

static size_t *made(size_t size, uint64_t *random) {
    size_t way = draw(random, 10), alignment = (size_t)16 << draw(random, 13);
    void *block = way == 0 ? calloc(1, size) : way == 1 ? memalign(alignment, size) : malloc(size);
    CHECK(block);
    if (way == 0) CHECK(is_filled(block, size < 300 * KIB ? size : 300 * KIB, 0));
    if (way == 1) CHECK((uintptr_t)block % alignment == 0);
    return marked(block, size);
}

static void burst(size_t **slots, uint64_t *random) {
    size_t usual = (size_t)8 << draw(random, 11);
    for (int step = 0; step < STEPS_IN_A_BURST; step++) {
        size_t least = draw(random, 300) ? usual : 16 * KIB << draw(random, 8);
        size_t size = least + draw(random, least), **slot = &slots[draw(random, SLOTS)];
        if (!draw(random, 8)) *slot = atomic_exchange(&shared[draw(random, SHARED)], *slot);
        if (*slot && !draw(random, 8)) {
            *slot = resized(*slot, size);
        } else {
            drop(*slot);
            *slot = made(size, random);
        }
    }
    for (size_t i = 0; i < SLOTS; i++) {
        if (!draw(random, 30)) continue;
        drop(slots[i]);
        slots[i] = NULL;
    }
}

static void *work(void *random) {
    size_t *slots[SLOTS] = {0};
    for (size_t i = 0; i < bursts; i++) {
        burst(slots, random);
        usleep((useconds_t)draw(random, 20000));
    }
    for (size_t i = 0; i < SLOTS; i++) drop(slots[i]);
    threads_at_work--;
    return NULL;
}

static void work_in_a_child(uint64_t *random) {
    pid_t child = fork();
    if (child == 0) {
        size_t *slots[SLOTS] = {0};
        burst(slots, random);
        malloc_trim(0);
        CHECK_HEAP();
        _exit(0);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void grow_and_shrink(uint64_t *random) {
    size_t *blocks[40];
    for (size_t i = 0; i < 40; i++) blocks[i] = made(200 * KIB, random);
    for (size_t i = 0; i < 40; i++) drop(blocks[i]);
}

int main(int argc, char **argv) {
    static pthread_t threads[MOST_THREADS];
    static uint64_t states[MOST_THREADS];
    CHECK(argc >= 2);
    uint64_t random = strtoul(argv[1], NULL, 10);
    size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 70;
    if (argc > 3) bursts = strtoul(argv[3], NULL, 10);
    CHECK(count <= MOST_THREADS);

    threads_at_work = count;
    for (size_t i = 0; i < count; i++) {
        states[i] = draw(&random, UINT32_MAX);
        CHECK(pthread_create(&threads[i], NULL, work, &states[i]) == 0);
    }
    while (threads_at_work) {
        size_t deed = draw(&random, 20);
        if (deed == 0)
            work_in_a_child(&random);
        else if (deed < 10)
            grow_and_shrink(&random);
        else
            malloc_trim(0);
    }
    for (size_t i = 0; i < count; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    for (size_t i = 0; i < SHARED; i++) drop(shared[i]);
    CHECK_HEAP();
    return 0;
}
