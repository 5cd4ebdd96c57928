/* heap TEST malloc|gt_heap [SCALE]: one of the three classic heap tests. It prints the time, and
 * the growth of resident memory over the bytes asked for. Every block is written in full. */
#include "own_library.h"
#include "workload.h"

#include <gtmalloc.h>

enum { MB = 1000000, LOOPS = 20, LARGEST_POWER = 9, LARGEST_RISING = 1024 };

static size_t power_of_two(size_t index) {
    return (size_t)1 << index % (LARGEST_POWER + 1);
}

static size_t rising(size_t index) {
    return index % LARGEST_RISING + 1;
}

static const struct test {
    const char *name;
    size_t (*size_of)(size_t index);
    double bytes;
    int loops; /* all but the last free what they took */
} tests[] = {
    {"powers", power_of_two, 4 * MB, 1},
    {"rising", rising, 10 * MB, 1},
    {"loop", power_of_two, 0.5 * MB, LOOPS},
};

/* Null when the test goes through malloc. */
static struct {
    __typeof__(gt_heap_new) *new;
    __typeof__(gt_heap_alloc) *alloc;
    __typeof__(gt_heap_destroy) *destroy;
    gt_heap *current;
} heap;

static void take_all(const struct test *test, void **blocks, size_t count) {
    if (heap.new && !(heap.current = heap.new())) fail("gt_heap_new");
    for (size_t i = 0; i < count; i++) {
        size_t size = test->size_of(i);
        blocks[i] = heap.current ? heap.alloc(heap.current, size) : malloc(size);
        if (!blocks[i]) fail("allocation");
        memset(blocks[i], 1, size);
    }
}

/* A heap is freed at once, which is what it is for. */
static void free_all(void **blocks, size_t count) {
    if (heap.current)
        heap.destroy(heap.current);
    else
        for (size_t i = 0; i < count; i++) free(blocks[i]);
}

static void run(const struct test *test, double scale) {
    size_t count = 0, asked = 0;
    while ((double)asked < test->bytes * scale) asked += test->size_of(count++);
    void **blocks = outside_heap(count * sizeof *blocks);

    double resident_before = resident_mib(), start = now();
    for (int loop = 0; loop < test->loops; loop++) {
        if (loop > 0) free_all(blocks, count);
        take_all(test, blocks, count);
    }
    double elapsed = now() - start, growth = resident_mib() - resident_before;

    print_figure("time", elapsed * 1e6, "us");
    print_figure("growth", growth * MIB / (double)asked, "x");
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) refuse("usage: heap powers|rising|loop malloc|gt_heap [SCALE]");
    double scale = argc > 3 ? scale_argument(argv[3]) : 1;
    if (strcmp(argv[2], "gt_heap") == 0) {
        heap.new = gtmalloc_symbol("gt_heap_new");
        heap.alloc = gtmalloc_symbol("gt_heap_alloc");
        heap.destroy = gtmalloc_symbol("gt_heap_destroy");
    } else if (strcmp(argv[2], "malloc") != 0) {
        refuse("cannot allocate through %s; choose malloc or gt_heap", argv[2]);
    }
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (strcmp(argv[1], tests[i].name) == 0) {
            run(&tests[i], scale);
            return 0;
        }
    refuse("no test named %s; choose powers, rising or loop", argv[1]);
}
