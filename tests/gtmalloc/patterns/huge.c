/* Who gets huge pages, and what is charged for them. Figures are in MiB. */
#include "patterns.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

static double dense(const size_t *arguments) {
    double before = huge_pages_mib();
    build_list(arguments[0], arguments[1], arguments[1]);
    return huge_pages_mib() - before;
}

static double dense_in_child(const size_t *arguments) {
    build_list(24 * MIB, arguments[1], arguments[1]);
    return in_child(dense, arguments);
}

static double do_nothing(const size_t *unused) {
    (void)unused;
    return 0;
}

static double promoted_by_fork(const size_t *arguments) {
    build_list(arguments[0], arguments[1], arguments[1]);
    double before = huge_pages_mib();
    in_child(do_nothing, NULL);
    return huge_pages_mib() - before;
}

static size_t bytes_for_each_thread;
static pthread_barrier_t all_built;

static void build_and_wait(int index) {
    /* One at a time: an arena that finds another in a huge page's fault takes small pages. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    (void)index;
    pthread_mutex_lock(&turn);
    build_list(bytes_for_each_thread, 200, 200);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all_built);
}

static double dense_in_threads(const size_t *arguments) {
    bytes_for_each_thread = arguments[1];
    pthread_barrier_init(&all_built, NULL, arguments[0]);
    in_threads((int)arguments[0], build_and_wait);
    return huge_pages_mib();
}

/* Like vectors that double: no block has the size of an earlier one. */
static double new_sizes(const size_t *arguments) {
    build_list(arguments[0], 200, 200);
    double before = huge_pages_mib();
    for (size_t size = arguments[1]; size <= arguments[2]; size *= 2) filled(size);
    return huge_pages_mib() - before;
}

/* One word in each five is set. */
static double mostly_zeros(const size_t *arguments) {
    uint64_t state = 1;
    for (size_t done = 0; done < arguments[0]; done += arguments[1]) {
        uint32_t *words = (uint32_t *)checked(malloc(arguments[1]));
        for (size_t i = 0; i < arguments[1] / sizeof *words; i++) words[i] = !draw(&state, 5);
    }
    return huge_pages_mib();
}

/* Buffers that are partly used at first, and filled once the heap has grown by some more. */
static double filled_with_age(const size_t *arguments) {
    enum { COUNT = 2400, SIZE = 40 * KIB };
    static void *blocks[COUNT];
    size_t lag = arguments[1] / SIZE;
    for (size_t i = 0; i < COUNT; i++) {
        blocks[i] = memset(checked(malloc(SIZE)), 1, SIZE * arguments[0] / 100);
        if (i >= lag) memset(blocks[i - lag], 1, SIZE);
    }
    return huge_pages_mib();
}

/* The resident size leaves out the rest of a huge page of which a part was released. The charge
 * of the process's cgroup, whose memory.current is the standard input, does not. */
static double charged(void) {
    char text[32] = {0};
    if (pread(STDIN_FILENO, text, sizeof text - 1, 0) <= 0) fail("memory.current");
    return strtod(text, NULL) / MIB;
}

static double charge_after_trim(const size_t *arguments) {
    double before = charged();
    free_list(build_list(arguments[0], arguments[1], arguments[1]), arguments[2]);
    malloc_trim(0);
    return charged() - before;
}

static double hidden_charge(const size_t *arguments) {
    double before = charged() - resident_mib();
    free_list(build_list(arguments[0], arguments[1], arguments[1]), arguments[2]);
    return charged() - resident_mib() - before;
}

static double charge_after_shrinking(const size_t *arguments) {
    enum { COUNT = 8 };
    void *blocks[COUNT];
    double before = charged();
    for (int i = 0; i < COUNT; i++) blocks[i] = filled(arguments[0]);
    for (int i = 0; i < COUNT; i++)
        if (!realloc(blocks[i], arguments[1])) fail("realloc");
    malloc_trim(0);
    return charged() - before;
}

const struct pattern huge_patterns[] = {
    {"dense", "BYTES SIZE", dense},
    {"dense-in-child", "BYTES SIZE", dense_in_child},
    {"promoted-by-fork", "BYTES SIZE", promoted_by_fork},
    {"dense-in-threads", "THREADS BYTES", dense_in_threads},
    {"new-sizes", "HEAP_BYTES FIRST_SIZE LAST_SIZE", new_sizes},
    {"mostly-zeros", "BYTES SIZE", mostly_zeros},
    {"filled-with-age", "PERCENT GROWTH", filled_with_age},
    {"charge-after-trim", "BYTES SIZE KEPT_EVERY", charge_after_trim},
    {"hidden-charge", "BYTES SIZE KEPT_EVERY", hidden_charge},
    {"charge-after-shrinking", "SIZE SHRUNK_SIZE", charge_after_shrinking},
    {0},
};
