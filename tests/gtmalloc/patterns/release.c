/* How much work goes into giving pages back, and when it is done. */
#include "patterns.h"

#include <fcntl.h>
#include <unistd.h>

/* In KiB. */
static double most_released_by_one_malloc(size_t calls) {
    double most = 0, before = resident_mib();
    while (calls--) {
        filled(KIB);
        double after = resident_mib();
        if (before - after > most) most = before - after;
        before = after;
    }
    return most * KIB;
}

/* A heap grows beside many gaps that are too short. */
static double released_at_once(const size_t *arguments) {
    refuse_huge_pages();
    free_list(build_list(arguments[0], arguments[1], arguments[1]), 2);
    return most_released_by_one_malloc(arguments[0] / 4 / KIB);
}

/* Blocks are freed in no order, so that each of the last is all that keeps its slab. */
static void tear_down_at_random(size_t count, size_t most) {
    void **blocks = outside_heap(count * sizeof *blocks);
    uint64_t state = 1;
    refuse_huge_pages();
    for (size_t i = 0; i < count; i++) blocks[i] = filled(1 + draw(&state, most));
    while (count) {
        void **doomed = &blocks[draw(&state, count)];
        free(*doomed);
        *doomed = blocks[--count];
    }
}

static double released_after_teardown(const size_t *arguments) {
    tear_down_at_random(arguments[0], arguments[1]);
    return most_released_by_one_malloc(200);
}

static double left_after_teardown(const size_t *arguments) {
    double before = resident_mib();
    tear_down_at_random(arguments[0], arguments[1]);
    return resident_mib() - before;
}

/* Leaves slabs that are mostly free, yet have no free page. */
static void thin_out(void *list) {
    free_list(list, 4);
}

/* The MiB of such slabs that are read again as the heap goes on growing. */
static double survivors_visited(const size_t *arguments) {
    refuse_huge_pages();
    thin_out(build_list(arguments[0], arguments[1], arguments[1]));
    build_list(arguments[0], 2000, 2000);
    int marks = open("/proc/self/clear_refs", O_WRONLY);
    if (write(marks, "1", 1) != 1) fail("clear_refs");
    close(marks);
    double before = resident_mib();
    build_list(arguments[0], 2000, 2000);
    return field_mib("/proc/self/smaps_rollup", "Referenced:") - (resident_mib() - before);
}

/* The MiB that a heap grows by, when another class has free pages to make up for it. */
static double growth_beside_survivors(const size_t *arguments) {
    void *barren = build_list(arguments[0], 32, 32), *sparse = build_list(arguments[1], 512, 512);
    thin_out(barren);
    free_list(sparse, 64);
    double before = resident_mib();
    build_list(arguments[1], 200 * KIB, 200 * KIB);
    return resident_mib() - before;
}

const struct pattern release_patterns[] = {
    {"released-at-once", "BYTES GAP", released_at_once},
    {"released-after-teardown", "COUNT MOST", released_after_teardown},
    {"left-after-teardown", "COUNT MOST", left_after_teardown},
    {"survivors-visited", "BYTES SIZE", survivors_visited},
    {"growth-beside-survivors", "BARREN_BYTES SPARSE_BYTES", growth_beside_survivors},
    {0},
};
