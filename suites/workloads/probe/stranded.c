/* When a part of a huge page is released, the resident size falls, but the kernel holds the whole
 * page, and charges it to the cgroup, until something splits it. This finds such pages. */
#include "probe.h"

#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <stdio.h>
#include <unistd.h>

/* A huge page is as many pages as one page of a page table has entries. */
static size_t page_size, pages_in_huge;

/* For each resident page, the number of the huge page's worth of physical memory that it is in. */
static uint64_t *places;
static size_t place_count, place_room;

static void note_range(int pagemap, size_t first, size_t end) {
    enum { PRESENT_BIT = 63, FRAME_BITS = 55 };
    uint64_t entries[1024];
    for (size_t page = first; page < end; page += COUNT_OF(entries)) {
        size_t count = end - page < COUNT_OF(entries) ? end - page : COUNT_OF(entries);
        size_t bytes = count * sizeof *entries;
        if (pread(pagemap, entries, bytes, (off_t)(page * sizeof *entries)) != (ssize_t)bytes)
            fail("/proc/self/pagemap");
        for (size_t i = 0; i < count && place_count < place_room; i++)
            if (entries[i] >> PRESENT_BIT)
                places[place_count++] = entries[i] % (UINT64_C(1) << FRAME_BITS) / pages_in_huge;
    }
}

static void note_resident_pages(void) {
    int pagemap = open("/proc/self/pagemap", O_RDONLY);
    FILE *maps = fopen("/proc/self/maps", "r");
    if (pagemap < 0 || !maps) fail("/proc/self");
    size_t start, end;
    char access[5];
    while (fscanf(maps, "%zx-%zx %4s%*[^\n]", &start, &end, access) == 3)
        if (strcmp(access, "rw-p") == 0) note_range(pagemap, start / page_size, end / page_size);
    fclose(maps);
    close(pagemap);
}

/* The middle frame is the tail of a compound page only if that page spans the whole place. */
static bool is_one_huge_page(int kpageflags, uint64_t place) {
    const uint64_t wanted = 1U << KPF_ANON | 1U << KPF_COMPOUND_TAIL;
    uint64_t flags, middle = place * pages_in_huge + pages_in_huge / 2;
    return pread(kpageflags, &flags, sizeof flags, (off_t)(middle * sizeof flags)) > 0 &&
           (flags & wanted) == wanted;
}

static int by_value(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

double stranded_mib(void) {
    int kpageflags = open("/proc/kpageflags", O_RDONLY);
    if (kpageflags < 0) fail("--charged needs root: /proc/kpageflags");
    page_size = (size_t)getpagesize();
    pages_in_huge = page_size / sizeof(uint64_t);
    place_room = (size_t)(2 * status_mib("VmRSS:") * MIB) / page_size;
    places = outside_heap(place_room * sizeof *places);
    place_count = 0;
    note_resident_pages();
    qsort(places, place_count, sizeof *places, by_value);
    if (!places[place_count - 1]) refuse("--charged needs CAP_SYS_ADMIN, to read frame numbers");

    size_t stranded = 0;
    for (size_t first = 0, end = 0; first < place_count; first = end) {
        while (end < place_count && places[end] == places[first]) end++;
        if (end - first < pages_in_huge && is_one_huge_page(kpageflags, places[first]))
            stranded += pages_in_huge - (end - first);
    }
    close(kpageflags);
    return (double)(stranded * page_size) / MIB;
}
