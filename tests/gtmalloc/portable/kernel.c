/* Limits that the kernel sets on a process. faults.c fails single calls. */
#include "cases.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void fill_address_space_with(size_t size) {
    errno = 0;
    void *chain = allocate_chain(SIZE_MAX, size);
    CHECK(errno == ENOMEM);
    CHECK_HEAP();
    CHECK(free_chain(chain) * size >= 192 * MIB);
    char *big = malloc(128 * MIB);
    CHECK(big);
    big[0] = big[128 * MIB - 1] = 1;
    free(big);
    CHECK_HEAP();
}

CASE(a_limited_address_space_can_be_filled_and_used_again, NATIVE) {
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){256 * MIB, 256 * MIB}) == 0);
    fill_address_space_with(64);
    fill_address_space_with(20 * KIB);
    fill_address_space_with(MIB);
}

CASE(realloc_is_refused_what_malloc_is, NATIVE) {
    const size_t more_than_there_is = (size_t)16 << 40;
    void *block = malloc(more_than_there_is);
    if (block) skip("this kernel is set to overcommit without limit");
    for (size_t i = 0; i < TELLING_SIZES; i++) {
        void *volatile kept = malloc(telling_sizes[i]);
        CHECK(!realloc(kept, more_than_there_is) && errno == ENOMEM);
        free(kept);
    }
}

CASE(calloc_clears_locked_pages, NATIVE) {
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) skip("mlockall is not permitted");
    for (size_t size = 100; size < 3 * MIB; size *= 3) {
        void *block = malloc(size);
        if (!block) skip("RLIMIT_MEMLOCK is too low");
        free(memset(block, 0xff, size));
        gt_trim();
        block = calloc(1, size);
        CHECK(block && is_filled(block, size, 0));
        free(block);
    }
    CHECK(status_bytes("VmLck") <= 32 * MIB);
    CHECK_HEAP();
}

CASE(calloc_clears_a_block_that_was_freed_while_locked, ANYWHERE) {
    char *block = memset(malloc(MIB), 0xff, MIB);
    if (mlock(block + MIB / 2, 1) != 0) skip("mlock is not permitted");
    free(block);
    gt_trim();
    block = calloc(1, MIB);
    CHECK(is_filled(block, MIB, 0));
    free(block);
}

static size_t count_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t lines = 0;
    for (int character; (character = getc(maps)) != EOF;) lines += character == '\n';
    fclose(maps);
    return lines;
}

CASE(holes_do_not_multiply_mappings, NATIVE) {
    static void *blocks[140000];
    size_t count = repeats(sizeof blocks / sizeof *blocks);
    for (size_t i = 0; i < count; i++) CHECK((blocks[i] = malloc(256 * KIB)));
    for (size_t i = 0; i < count; i += 2) free(blocks[i]);
    gt_trim();
    CHECK(count_mappings() < repeats(5000));
}

/* From <linux/filter.h> and <linux/seccomp.h>, which musl does not have. */
struct instruction {
    uint16_t code;
    uint8_t skip_if_equal, skip_if_not;
    uint32_t operand;
};
enum { LOAD_CALL_NUMBER = 0x20, COMPARE = 0x15, RETURN = 0x06, MODE_FILTER = 2 };
#define ALLOW(call)                                                                                \
    {COMPARE, 0, 1, SYS_##call}, {                                                                 \
        RETURN, 0, 0, 0x7fff0000                                                                   \
    }
#define KILL_PROCESS 0x80000000

/* Besides the allocator's six, it lets the process end. */
static void allow_only_memory_calls(void) {
    struct instruction filter[] = {{LOAD_CALL_NUMBER, 0, 0, 0},
                                   ALLOW(mmap),
                                   ALLOW(munmap),
                                   ALLOW(mremap),
                                   ALLOW(mprotect),
                                   ALLOW(madvise),
                                   ALLOW(futex),
                                   ALLOW(exit_group),
                                   {RETURN, 0, 0, KILL_PROCESS}};
    struct {
        unsigned short length;
        struct instruction *filter;
    } program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, MODE_FILTER, &program))
        skip("this kernel has no seccomp filters");
}

static void use_every_path(void) {
    free_chain(allocate_chain(40 * KIB, KIB));
    free_chain(allocate_chain(4 * KIB, 5000));
    void *growing = NULL;
    for (size_t size = 1; size < 200 * MIB; size *= 2) CHECK((growing = realloc(growing, size)));
    free(growing);
    free(aligned_alloc(8 * MIB, 1));
    volatile size_t hopeless = (size_t)1 << 47;
    CHECK(!malloc(hopeless)); // NOLINT(clang-analyzer-unix.Malloc): it fails
    gt_trim();
    CHECK_HEAP();
}

static void *work_under_filter(void *barrier) {
    allow_only_memory_calls();
    use_every_path();
    pthread_barrier_wait(barrier);
    _exit(0);
}

/* No open and no read: so neither /proc nor /sys. */
CASE(six_system_calls_are_enough, NATIVE) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    start_thread(work_under_filter, &barrier);
    work_under_filter(&barrier);
}

CASE(the_break_and_the_descriptors_are_left_alone, ANYWHERE) {
    void *program_break = sbrk(0);
    int next_descriptor = dup(STDERR_FILENO);
    close(next_descriptor);
    use_every_path();
    CHECK(sbrk(0) == program_break && dup(STDERR_FILENO) == next_descriptor);
}

CASE(no_thread_is_started, NATIVE) {
    use_every_path();
    CHECK(status_number("Threads") == 1);
}
