/* Who gets huge pages, and what is charged for them. Figures are in MiB. */
#include "patterns.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

static double in_huge_pages(void) {
    return field_mib("/proc/self/smaps_rollup", "AnonHugePages:");
}

static double dense(const size_t *arguments) {
    double before = in_huge_pages();
    build_list(arguments[0], arguments[1], arguments[1]);
    return in_huge_pages() - before;
}

static double dense_in_child(const size_t *arguments) {
    build_list(24 * MIB, arguments[1], arguments[1]);
    return in_child(dense, arguments);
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
    {"charge-after-trim", "BYTES SIZE KEPT_EVERY", charge_after_trim},
    {"hidden-charge", "BYTES SIZE KEPT_EVERY", hidden_charge},
    {"charge-after-shrinking", "SIZE SHRUNK_SIZE", charge_after_shrinking},
    {0},
};
