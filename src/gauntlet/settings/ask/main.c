// gauntlet-ask: asks the allocator that serves it which settings are in force.
//
// With no arguments it prints "allocator: NAME", and then "KEY: VALUE" for each setting that the
// allocator can report. glibc reports none, so given a tunable's name and value it tries the heap,
// and prints "in force: yes" or "in force: no".
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Allocates blocks and then frees them all. Each holds the address of the one before.
static struct mallinfo2 fill_and_free(size_t count, size_t size) {
    void **last = NULL;
    for (void **block; count-- && (block = malloc(size)); last = block) *block = last;
    struct mallinfo2 when_full = mallinfo2();
    while (last) {
        void **before = *last;
        free(last);
        last = before;
    }
    return when_full;
}

// To mallinfo2, a block in the thread's cache is still in use.
static size_t bytes_cached(size_t count, size_t size) {
    free(malloc(64 * (size_t)KIB)); // some releases make the cache at the first call
    size_t before = mallinfo2().uordblks;
    fill_and_free(count, size);
    return mallinfo2().uordblks - before;
}

static bool try_tcache_count(size_t count) {
    const size_t most_tried = 1 << 17, spare = 16, smallest_chunk = 4 * sizeof(size_t);
    size_t cached = bytes_cached(smaller(count, most_tried) + spare, sizeof(void *));
    return cached / smallest_chunk >= smaller(count, most_tried) &&
           cached / smallest_chunk <= count + spare / 2;
}

static bool try_tcache_max(size_t size) {
    bool has_cache = bytes_cached(1, sizeof(void *)) > 0;
    return !has_cache || size <= KIB || bytes_cached(1, size) > 0;
}

// Only a threshold can be too high, so it is enough that a block just below it is not mapped.
static bool try_mmap_threshold(size_t size) {
    const size_t slack = 4 * (size_t)KIB;
    return size <= 2 * slack ||
           fill_and_free(1, smaller(size - slack, 128 * (size_t)MIB)).hblks == 0;
}

static bool try_trim_threshold(size_t size) {
    const size_t block = 16 * (size_t)KIB;
    if (size < MIB) return true; // too near the heap's own padding to tell
    size_t full = fill_and_free(smaller(size / 2, 8 * (size_t)MIB) / block, block).arena;
    return mallinfo2().arena >= full;
}

static bool try_top_pad(size_t size) {
    return fill_and_free(1, KIB).arena >= size;
}

// mallopt shares its limit with the tunable, and unlike the tunable it reports a refusal.
static bool try_mxfast(size_t size) {
    return size <= INT32_MAX && mallopt(M_MXFAST, (int)size) == 1;
}

static void *hold_an_arena(void *barrier) {
    void *block = malloc(KIB);
    pthread_barrier_wait(barrier);
    pause();
    return block;
}

static bool try_arena_max(size_t most) {
    enum { MOST_TRIED = 16 };
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread;
    for (size_t i = 0; i <= smaller(most, MOST_TRIED); i++)
        if (pthread_create(&thread, NULL, hold_an_arena, &barrier) == 0)
            pthread_barrier_wait(&barrier);
    char *report = NULL;
    size_t length, arenas = 0;
    FILE *stream = open_memstream(&report, &length);
    if (!stream) return true;
    malloc_info(0, stream);
    fclose(stream);
    for (const char *at = report; (at = strstr(at, "<heap nr")); at++) arenas++;
    free(report);
    return !most || arenas <= most; // 0 asks for the default
}

static bool file_has_line(const char *path, const char *start, const char *word) {
    FILE *file = fopen(path, "re");
    bool found = false;
    for (char line[512]; file && !found && fgets(line, sizeof line, file);)
        found = strncmp(line, start, strlen(start)) == 0 && strstr(line, word);
    if (file) fclose(file);
    return found;
}

// 1 advises transparent huge pages, and more maps reserved ones. The mapping's flags show either.
static bool try_hugetlb(size_t mode) {
    void *block = malloc(8 * (size_t)MIB);
    bool huge =
        file_has_line("/proc/self/smaps", "VmFlags:", mode == 1 ? " hg" : " ht") ||
        (mode == 1 && file_has_line("/sys/kernel/mm/transparent_hugepage/enabled", "", "[always]"));
    free(block);
    return huge || !mode;
}

// Since glibc 2.34, the checks are in a library of their own.
static bool try_check(size_t level) {
    return !level || strverscmp(gnu_get_libc_version(), "2.34") < 0 ||
           dlopen("libc_malloc_debug.so.0", RTLD_LAZY | RTLD_NOLOAD);
}

static void try_tunable(const char *name, size_t value) {
    static const struct {
        const char *name;
        bool (*in_force)(size_t value);
    } trials[] = {
        {"arena_max", try_arena_max},
        {"check", try_check},
        {"hugetlb", try_hugetlb},
        {"mmap_threshold", try_mmap_threshold},
        {"mxfast", try_mxfast},
        {"tcache_count", try_tcache_count},
        {"tcache_max", try_tcache_max},
        {"top_pad", try_top_pad},
        {"trim_threshold", try_trim_threshold},
    };
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        if (strcmp(name, trials[i].name) == 0)
            printf("in force: %s\n", trials[i].in_force(value) ? "yes" : "no");
}

static void print_text(void *unused, const char *text) {
    (void)unused;
    fputs(text, stdout);
}

static void report_jemalloc(void) {
    void (*print)(void (*)(void *, const char *), void *, const char *) =
        dlsym(RTLD_DEFAULT, "malloc_stats_print");
    if (print) print(print_text, NULL, "mdablxeh"); // each letter leaves out a table
}

static void report_tcmalloc(void) {
    static const char *const properties[][2] = {
        {"TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES", "tcmalloc.max_total_thread_cache_bytes"},
        {"TCMALLOC_AGGRESSIVE_DECOMMIT", "tcmalloc.aggressive_memory_decommit"},
        {"TCMALLOC_HEAP_LIMIT_MB", "tcmalloc.heap_limit_mb"},
    };
    int (*get)(const char *, size_t *) = dlsym(RTLD_DEFAULT, "MallocExtension_GetNumericProperty");
    size_t value;
    for (size_t i = 0; get && i < sizeof properties / sizeof *properties; i++)
        if (get(properties[i][1], &value)) printf("%s: %zu\n", properties[i][0], value);

    // Older releases, such as 2.10, have no C function for the rate, and export its variable.
    double (*get_rate)(void) = dlsym(RTLD_DEFAULT, "MallocExtension_GetMemoryReleaseRate");
    const double *rate = dlsym(RTLD_DEFAULT, "_ZN62FLAG__namespace_do_not_use_directly_use_DECLARE_"
                                             "double_instead27FLAGS_tcmalloc_release_rateE");
    if (get_rate || rate) printf("TCMALLOC_RELEASE_RATE: %.17g\n", get_rate ? get_rate() : *rate);
}

static bool libc_serves(void) {
    Dl_info object;
    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &object) &&
           (strstr(object.dli_fname, "libc.so") || strstr(object.dli_fname, "libc_malloc_debug"));
}

static void report(void) {
    if (libc_serves()) {
        puts("allocator: glibc");
    } else if (dlsym(RTLD_DEFAULT, "gt_version")) {
        puts("allocator: gtmalloc");
    } else if (dlsym(RTLD_DEFAULT, "mi_version")) {
        puts("allocator: mimalloc"); // it lists its options by itself, when it is verbose
    } else if (dlsym(RTLD_DEFAULT, "tc_version")) {
        puts("allocator: tcmalloc");
        report_tcmalloc();
    } else if (dlsym(RTLD_DEFAULT, "mallctl")) {
        puts("allocator: jemalloc");
        report_jemalloc();
    }
}

int main(int argc, char **argv) {
    if (argc == 3)
        try_tunable(argv[1], strtoull(argv[2], NULL, 0));
    else
        report();
    fflush(stdout);
    _exit(0); // a setting may ask for a profile at exit, which would replace the user's own
}
