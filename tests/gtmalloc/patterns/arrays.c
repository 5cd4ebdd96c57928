/* Blocks of several MiB: which of them get huge pages, and what that may cost. */
#include "patterns.h"

#include <malloc.h>
#include <sys/mman.h>

enum { SLOTS = 8 };

/* The share of the memory that `make` fills which did not come in huge pages. */
static double share_in_small_pages(void *(*make)(size_t size), size_t size, size_t count) {
    double before = resident_mib() - huge_pages_mib();
    for (size_t i = 0; i < count; i++) make(size);
    return (resident_mib() - huge_pages_mib() - before) / ((double)(count * size) / MIB);
}

static double after_arrays(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++) filled(arguments[1]);
    return share_in_small_pages(filled, arguments[2], 1);
}

/* Zeros look like memory that was never touched. */
static double after_an_array_of_zeros(const size_t *arguments) {
    for (int i = 0; i < 4; i++) filled(arguments[0]);
    free(memset(touched(arguments[1]), 0, arguments[1]));
    return share_in_small_pages(filled, arguments[0], 4);
}

/* A hash table with few keys, which still touch every page. */
static void *thinly_filled(size_t size) {
    static uint64_t state = 7;
    char *table = checked(malloc(size));
    for (size_t at = -(uintptr_t)table % PAGE; at + PAGE <= size; at += PAGE)
        table[at + draw(&state, PAGE)] = 1;
    return table;
}

/* A vector that has room to spare. */
static void *nearly_filled(size_t size) {
    return memset(checked(malloc(size)), 1, size / 8 * 7);
}

/* Each block is freed before the next, and leaves no pages for it. */
static double after_freed(void *(*make)(size_t size), size_t size) {
    filled(3 * size);
    for (int i = 0; i < 3; i++) {
        free(make(size));
        malloc_trim(0);
    }
    return share_in_small_pages(make, size, 1);
}

static double after_thin_tables(const size_t *arguments) {
    return after_freed(thinly_filled, arguments[0]);
}

static double after_nearly_filled(const size_t *arguments) {
    return after_freed(nearly_filled, arguments[0]);
}

/* Blocks are probed while they live and as they are freed. Returns the peak in MiB. */
static double guarded(const size_t *arguments) {
    char *blocks[SLOTS];
    for (int i = 0; i < SLOTS; i++) {
        blocks[i] = checked(aligned_alloc(PAGE, arguments[0]));
        if (mprotect(blocks[i] + PAGE, arguments[0] - PAGE, PROT_NONE)) fail("mprotect");
    }
    for (int i = 0; i < SLOTS; i++) free(blocks[i]);
    return peak_mib();
}

static void *doubled_to(size_t size) {
    char *block = filled(size / 32);
    for (size_t half = size / 32; 2 * half <= size; half *= 2) {
        block = checked(realloc(block, 2 * half));
        memset(block + half, 1, half);
    }
    return block;
}

static double doubled_by_realloc(const size_t *arguments) {
    for (int i = 0; i < SLOTS; i++) doubled_to(arguments[0]);
    return share_in_small_pages(doubled_to, arguments[0], SLOTS);
}

/* Replaces arrays at random, each full of its own byte, and fails if one of them changes. Returns
 * the faults for each small page that was written. */
static double replaced_arrays(const size_t *arguments) {
    struct {
        char *bytes;
        size_t size;
    } slots[SLOTS] = {0};
    uint64_t state = 5;
    size_t written = 0;
    for (size_t step = 0; step < arguments[2]; step++) {
        size_t slot = draw(&state, SLOTS);
        size_t size = arguments[0] + draw(&state, arguments[1] - arguments[0]);
        for (size_t at = 0; at < slots[slot].size; at += PAGE / 2)
            if (slots[slot].bytes[at] != (char)(slot + 1)) refuse("an array has changed");
        if (step % 4) free(slots[slot].bytes);
        char *bytes = checked(realloc(step % 4 ? NULL : slots[slot].bytes, size));
        slots[slot].bytes = memset(bytes, (int)slot + 1, size);
        written += slots[slot].size = size;
    }
    return faults_so_far() * PAGE / (double)written;
}

/* The peak in MiB. Each table has a size of its own, within the doubling of the arrays'. */
static double tables_after_arrays(const size_t *arguments) {
    for (int i = 0; i < 3; i++) {
        free(filled(arguments[0]));
        malloc_trim(0);
    }
    for (size_t i = 0; i < 4; i++) {
        size_t size = arguments[1] - i * 100 * KIB;
        char *table = touched(size);
        for (size_t at = 0; at < size; at += MIB) table[at] = 1;
        /* Time enough for it to be judged. */
        for (int j = 0; j < 10; j++) free(touched(arguments[0] + (size_t)j * 50 * KIB));
    }
    return peak_mib();
}

/* The peak in MiB. */
static double grown_in_turn(const size_t *arguments) {
    size_t count = arguments[0], size = MIB / 4;
    char *blocks[count];
    for (size_t i = 0; i < count; i++) blocks[i] = filled(size);
    for (size_t more; size + (more = size * arguments[1] / 100) <= arguments[2]; size += more) {
        for (size_t i = 0; i < count; i++) {
            blocks[i] = checked(realloc(blocks[i], size + more));
            memset(blocks[i] + size, 1, more);
        }
    }
    return peak_mib();
}

/* Builds a buffer up in steps, frees it, and starts again. Returns the faults of the later rounds,
 * for each small page that they wrote. */
static double rebuilt(const size_t *arguments) {
    enum { EARLY = 20, LATER = 40 };
    size_t step = arguments[0], size = arguments[1];
    double before = 0;
    refuse_huge_pages();
    for (int round = 0; round < EARLY + LATER; round++) {
        if (round == EARLY) before = faults_so_far();
        char *buffer = NULL;
        for (size_t length = 0; length < size; length += step) {
            buffer = checked(realloc(buffer, length + step));
            memset(buffer + length, (char)(length / step % 100 + 1), step);
        }
        for (size_t at = 0; at < size; at += step)
            if (buffer[at] != (char)(at / step % 100 + 1)) refuse("the buffer has changed");
        free(buffer);
    }
    return (faults_so_far() - before) * PAGE / (double)(LATER * size);
}

/* As vectors of flags that are made for each query. Returns the faults for each small page that was
 * written. */
static double cleared_arrays(const size_t *arguments) {
    char *slots[SLOTS] = {0};
    uint64_t state = 5;
    size_t written = 0;
    refuse_huge_pages();
    for (size_t step = 0; step < arguments[3]; step++) {
        char **slot = &slots[draw(&state, arguments[0])];
        size_t size = arguments[1] + draw(&state, arguments[2] - arguments[1]);
        free(*slot);
        *slot = memset(touched(size), 0, size);
        written += size;
    }
    return faults_so_far() * PAGE / (double)written;
}

static void check_zeros(const char *block, size_t size) {
    if (*block || memcmp(block, block + 1, size - 1) != 0) refuse("a block is not all zeros");
}

static char *grown_bitmap(size_t percent, size_t size) {
    char *bitmap = NULL;
    size_t length = 0;
    for (size_t more = PAGE; length < size; more = length * percent / 100 + PAGE) {
        bitmap = checked(realloc(bitmap, length + more));
        memset(bitmap + length, 0, more < size - length ? more : size - length);
        length += more;
    }
    check_zeros(checked(bitmap), size);
    return bitmap;
}

/* Grows a bitmap by a percentage at a time, frees it, and starts again. Returns as above. */
static double regrown_zeros(const size_t *arguments) {
    enum { ROUNDS = 40 };
    refuse_huge_pages();
    for (int round = 0; round < ROUNDS; round++) free(grown_bitmap(arguments[0], arguments[1]));
    return faults_so_far() * PAGE / (double)(ROUNDS * arguments[1]);
}

/* Each barely used table that stays follows a filled temporary. Returns the peak in MiB. */
static double tables_after_temporaries(const size_t *arguments) {
    uint64_t state = 1;
    for (size_t i = 0; i < arguments[0]; i++) {
        free(filled(arguments[1] + draw(&state, arguments[1])));
        touched(arguments[2]);
    }
    return peak_mib();
}

/* Nothing is filled, though calloc clears what malloc had. Returns the peak in MiB. */
static double grown_beside_calloc(const size_t *arguments) {
    size_t count = arguments[0], size = arguments[1], scratch = arguments[2];
    char **buffers = outside_heap(count * sizeof *buffers);
    for (size_t i = 0; i < count; i++) buffers[i] = touched(size);
    for (size_t i = 0; i < count; i++) {
        free(touched(scratch));
        free(touched(scratch));
        free(checked(calloc(1, scratch)));
        buffers[i] = checked(realloc(buffers[i], 2 * size));
    }
    return peak_mib();
}

/* After a temporary one, bitmaps that have doubled stay. Returns the peak in MiB. */
static double kept_bitmaps(const size_t *arguments) {
    free(grown_bitmap(100, arguments[1]));
    for (size_t i = 0; i < arguments[0]; i++) grown_bitmap(100, arguments[1]);
    return peak_mib();
}

/* Each table that stays follows a temporary one, and neither is used. Returns the peak in MiB. */
static double unused_after_freed(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++) {
        free(touched(3 * arguments[1]));
        checked(realloc(touched(arguments[1]), 2 * arguments[1]));
    }
    return peak_mib();
}

/* The scratch buffer leaves a cached run that is long but hardly resident. With a neighbour, the
 * array cannot grow in place. Returns the peak in MiB. */
static double grown_beside_scratch(const size_t *arguments) {
    size_t step = 64 * KIB, quarter = arguments[0] / 4;
    char *array = NULL;
    for (size_t length = 0; length < arguments[0]; length += step) {
        if (length % quarter == 0) {
            if (arguments[2]) touched(arguments[2]);
            free(touched(arguments[1]));
        }
        array = checked(realloc(array, length + step));
        memset(array + length, 1, step);
    }
    return peak_mib();
}

const struct pattern array_patterns[] = {
    {"after-arrays", "COUNT THEIR_SIZE SIZE", after_arrays},
    {"after-an-array-of-zeros", "SIZE ZEROS_SIZE", after_an_array_of_zeros},
    {"after-thin-tables", "SIZE", after_thin_tables},
    {"after-nearly-filled", "SIZE", after_nearly_filled},
    {"guarded", "SIZE", guarded},
    {"doubled-by-realloc", "SIZE", doubled_by_realloc},
    {"replaced-arrays", "LEAST MOST STEPS", replaced_arrays},
    {"rebuilt", "STEP SIZE", rebuilt},
    {"grown-in-turn", "COUNT PERCENT LAST_SIZE", grown_in_turn},
    {"cleared-arrays", "COUNT LEAST MOST STEPS", cleared_arrays},
    {"regrown-zeros", "PERCENT SIZE", regrown_zeros},
    {"tables-after-temporaries", "COUNT TEMPORARY_SIZE TABLE_SIZE", tables_after_temporaries},
    {"grown-beside-calloc", "COUNT SIZE SCRATCH_SIZE", grown_beside_calloc},
    {"kept-bitmaps", "COUNT SIZE", kept_bitmaps},
    {"unused-after-freed", "COUNT SIZE", unused_after_freed},
    {"grown-beside-scratch", "SIZE SCRATCH_SIZE NEIGHBOUR_SIZE", grown_beside_scratch},
    {"tables-after-arrays", "ARRAY_SIZE TABLE_SIZE", tables_after_arrays},
    {0},
};
