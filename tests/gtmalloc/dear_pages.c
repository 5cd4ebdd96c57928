/* What the heap does when huge pages are dear. A request for one is counted, and only takes its
 * time. The clock is simulated, since on the real one any preemption looks like a dear page.
 *
 *   dear_pages CASE
 */
#include "check.h"
#include "kernel_calls.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ADVICE_POPULATE_WRITE = 23, DEAR_US = 20000 };

/* Volatile, since libc's headers tell the compiler that malloc never calls back into this file. */
static volatile size_t requests;
static volatile size_t first_dear, last_dear = SIZE_MAX; /* Which of the requests are. */
static volatile bool small_pages_are_dear;
static volatile uint64_t clock_us;

/* The linker puts this in place of os_ticks. Any other work that is timed takes a microsecond. */
uint64_t simulated_ticks(void) __asm__("__wrap_os_ticks");
uint64_t simulated_ticks(void) {
    return ++clock_us;
}

static long on_kernel_call(struct kernel_call call) {
    long advice = call.number == SYS_madvise ? call.third : MADV_NORMAL;
    if (advice == ADVICE_POPULATE_WRITE && small_pages_are_dear && requests)
        clock_us += DEAR_US / 20;
    if (advice != MADV_HUGEPAGE) return pass_to_kernel(call);
    if (requests >= first_dear && requests <= last_dear) clock_us += DEAR_US;
    requests++;
    return 0;
}

static void grow(size_t bytes, size_t size) {
    static void *newest;
    for (size_t done = 0; done < bytes; done += size) {
        void **block = malloc(size);
        CHECK(block);
        memset(block, 1, size);
        *block = newest;
        newest = block;
    }
}

static size_t peak_bytes(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return (size_t)usage.ru_maxrss * KIB;
}

static void check_rests(size_t bytes, size_t size) {
    size_t before = peak_bytes();
    grow(bytes, size);
    CHECK(requests == 1);
    /* A rest faults small pages in ahead of need, but not many. */
    CHECK(peak_bytes() - before <= bytes + bytes / 16 + 3 * MIB);
}

static void slabs_rest(void) {
    check_rests(64 * MIB, 200);
}

static void regions_rest(void) {
    check_rests(64 * MIB, 6000);
}

static void runs_rest(void) {
    check_rests(80 * MIB, 5 * MIB);
}

static void mappings_rest(void) {
    check_rests(200 * MIB, 40 * MIB);
}

static void a_fork_rests_too(void) {
    grow(70 * MIB, 200);
    size_t before = requests;
    if (fork() == 0) _exit(0);
    CHECK(wait(NULL) > 0 && requests == before);
}

static void a_rest_ends(void) {
    enum { STEPS = 600, STEP_US = 100000 };
    last_dear = 0;
    check_rests(16 * MIB, 200);
    for (int step = 0; step < STEPS && requests == 1; step++) {
        clock_us += STEP_US;
        grow(64 * KIB, 200);
    }
    grow(24 * MIB, 200);
    CHECK(requests >= 12);
}

static void check_never_rests(void) {
    grow(48 * MIB, 200);
    CHECK(requests >= 14);
}

static void one_interruption_is_forgiven(void) {
    first_dear = last_dear = 5;
    check_never_rests();
}

static void dear_small_pages_end_a_rest(void) {
    small_pages_are_dear = true;
    check_never_rests();
}

int main(int argc, char **argv) {
    static const struct named_case cases[] = {
        {"slabs", slabs_rest},
        {"regions", regions_rest},
        {"runs", runs_rest},
        {"mappings", mappings_rest},
        {"fork", a_fork_rests_too},
        {"rest-ends", a_rest_ends},
        {"interrupted", one_interruption_is_forgiven},
        {"small-too", dear_small_pages_end_a_rest},
        {"eager", check_never_rests},
        {0},
    };
    CHECK(argc == 2);
    run_named_case(cases, argv[1]);
    return 0;
}
