/* glibc's control and report functions, answered from gt_stats. They print with no lock held,
 * since stdio allocates. */
#include "arena/direct.h"
#include "entry/list.h"
#include "gtmalloc.h"
#include "pages/pages.h"

#include <errno.h>
#include <stdio.h>

/* Declared here because musl's <malloc.h> has none of this, and glibc's deprecates part of it. */
#define MALLINFO_FIELDS                                                                            \
    arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost

struct mallinfo {
    int MALLINFO_FIELDS;
};

struct mallinfo2 {
    size_t MALLINFO_FIELDS;
};

enum { M_MXFAST = 1, LARGEST_MXFAST = 80 * sizeof(size_t) / 4 };

EXPORT int malloc_trim(size_t pad);
EXPORT int mallopt(int parameter, int value);
EXPORT struct mallinfo mallinfo(void);
EXPORT struct mallinfo2 mallinfo2(void);
EXPORT void malloc_stats(void);
EXPORT int malloc_info(int options, FILE *stream);

int malloc_trim(size_t pad) {
    (void)pad;
    return gt_trim();
}

/* None of glibc's parameters has a meaning here, but a value that it refuses is refused. */
int mallopt(int parameter, int value) {
    return parameter != M_MXFAST || (value >= 0 && value <= LARGEST_MXFAST);
}

static struct mallinfo2 describe(const gt_statistics *statistics) {
    struct page_totals pages = pages_totals();
    struct mallinfo2 info = {.hblks = direct_count(), .keepcost = pages.cached};
    info.hblkhd = min_size(pages.direct, statistics->in_use.now);
    info.uordblks = statistics->in_use.now - info.hblkhd;
    info.fordblks = excess_over(statistics->resident.now, statistics->in_use.now);
    info.arena = info.uordblks + info.fordblks;
    for (size_t i = 0; i < LAST_CLASS; i++) {
        info.fsmblks += statistics->classes[i].cached;
        info.smblks += statistics->classes[i].cached / statistics->classes[i].max_size;
    }
    return info;
}

static struct mallinfo2 gather(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return describe(&statistics);
}

struct mallinfo2 mallinfo2(void) {
    return gather();
}

struct mallinfo mallinfo(void) {
    struct mallinfo2 wide = gather();
    return (struct mallinfo){.arena = (int)wide.arena,
                             .smblks = (int)wide.smblks,
                             .hblks = (int)wide.hblks,
                             .hblkhd = (int)wide.hblkhd,
                             .fsmblks = (int)wide.fsmblks,
                             .uordblks = (int)wide.uordblks,
                             .fordblks = (int)wide.fordblks,
                             .keepcost = (int)wide.keepcost};
}

void malloc_stats(void) {
    struct mallinfo2 info = gather();
    /* First the lines of glibc's that scripts look for. */
    fprintf(stderr, "Total (incl. mmap):\nsystem bytes     = %10zu\nin use bytes     = %10zu\n",
            info.arena + info.hblkhd, info.uordblks + info.hblkhd);
    fflush(stderr);
    gt_stats_print(fileno(stderr), GT_STATS_TEXT);
}

/* glibc's elements, which list free memory, and then one of ours for what is in use. */
int malloc_info(int options, FILE *stream) {
    if (options != 0) return EINVAL;
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    struct mallinfo2 info = describe(&statistics);
    fputs("<malloc version=\"1\">\n<heap nr=\"0\">\n<sizes>\n", stream);
    for (size_t i = 0; i < LAST_CLASS; i++) {
        size_t size = statistics.classes[i].max_size, cached = statistics.classes[i].cached;
        if (cached)
            fprintf(stream, "<size from=\"%zu\" to=\"%zu\" total=\"%zu\" count=\"%zu\"/>\n",
                    size - CLASS_STEP + 1, size, cached, cached / size);
    }
    fprintf(stream,
            "</sizes>\n</heap>\n"
            "<total type=\"fast\" count=\"%zu\" size=\"%zu\"/>\n"
            "<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
            "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n"
            "<system type=\"current\" size=\"%zu\"/>\n<system type=\"max\" size=\"%zu\"/>\n"
            "<aspace type=\"total\" size=\"%zu\"/>\n"
            "<in-use size=\"%zu\" max=\"%zu\"/>\n</malloc>\n",
            info.smblks, info.fsmblks, excess_over(info.fordblks, info.fsmblks), info.hblks,
            info.hblkhd, info.arena, statistics.resident.peak, statistics.mapped.now,
            statistics.in_use.now, statistics.in_use.peak);
    return 0;
}

EXPORT struct mallinfo __libc_mallinfo(void) ENTRY_ALIAS_OF(mallinfo);
EXPORT int __libc_mallopt(int parameter, int value) ENTRY_ALIAS_OF(mallopt);
