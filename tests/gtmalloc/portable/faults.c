/* Fails the nth mmap, mremap, munmap and madvise of a workload, for every n: that call alone, and
 * then all from there on.
 *
 *   faults [STEP]    tries only every STEPth n
 */
#include "check.h"
#include "gtmalloc.h"
#include "kernel_calls.h"

#include <sys/wait.h>
#include <unistd.h>

static struct plan {
    long call;
    size_t first, last; /* The calls that fail, counted from 1. */
    bool pretends;      /* They report success and do nothing, as some emulators' do. */
} plan;
static size_t *calls_made; /* Shared with the parent. */

static long on_kernel_call(struct kernel_call call) {
    if (calls_made && call.number == plan.call && ++*calls_made >= plan.first &&
        *calls_made <= plan.last) {
        errno = ENOMEM;
        return plan.pretends ? 0 : -1;
    }
    return pass_to_kernel(call);
}

enum { SLOTS = 48, MARKED_BYTES = 256, UNTOUCHED = EDOM };

static struct slot {
    char *block;
    size_t size;
} slots[SLOTS];

/* Only the two ends are marked, which keeps each of the many runs short. */
static size_t marked_bytes(size_t size) {
    return size < MARKED_BYTES ? size : MARKED_BYTES;
}

static bool ends_hold(const struct slot *slot, uint8_t value) {
    size_t bytes = marked_bytes(slot->size);
    return is_filled(slot->block, bytes, value) &&
           is_filled(slot->block + slot->size - bytes, bytes, value);
}

static uint8_t mark_of(const struct slot *slot) {
    return (uint8_t)(slot - slots + 1);
}

static bool was_granted(const void *block) {
    /* Only a refused mmap is a reason to fail. */
    CHECK(block ? errno == UNTOUCHED : errno == ENOMEM && plan.call == SYS_mmap);
    errno = UNTOUCHED;
    return block != NULL;
}

static void mark(struct slot *slot) {
    size_t bytes = marked_bytes(slot->size);
    memset(slot->block, mark_of(slot), bytes);
    memset(slot->block + slot->size - bytes, mark_of(slot), bytes);
}

static void release(struct slot *slot) {
    CHECK(!slot->block || ends_hold(slot, mark_of(slot)));
    free(slot->block);
    CHECK(errno == UNTOUCHED);
    *slot = (struct slot){0};
}

/* An alignment of 0 stands for calloc. */
static void replace(struct slot *slot, size_t size, size_t alignment) {
    release(slot);
    char *block = alignment ? aligned_alloc(alignment, size) : calloc(1, size);
    if (!was_granted(block)) return;
    *slot = (struct slot){block, size};
    CHECK(alignment ? (uintptr_t)block % alignment == 0 : ends_hold(slot, 0));
    mark(slot);
}

static void resize(struct slot *slot, size_t size) {
    if (!slot->block) return;
    char *block = realloc(slot->block, size);
    if (!was_granted(block)) return;
    slot->block = block;
    CHECK(size >= slot->size ? ends_hold(slot, mark_of(slot)) : *block == (char)mark_of(slot));
    slot->size = size;
    mark(slot);
}

static void fill_and_empty(size_t size) {
    for (int i = 0; i < SLOTS; i++) replace(&slots[i], size, 0);
    for (int i = 0; i < SLOTS; i += 2) release(&slots[i]);
    CHECK_HEAP();
}

static void work(void) {
    fill_and_empty(1000);
    fill_and_empty(20 * KIB);
    gt_trim();
    fill_and_empty(600 * KIB);
    replace(&slots[0], 1536 * KIB, 16);
    replace(&slots[2], 1536 * KIB, 2 * MIB);
    resize(&slots[0], 3 * MIB);
    resize(&slots[0], 6 * MIB);
    resize(&slots[0], 2 * MIB);
    replace(&slots[4], 100, 8 * MIB);
    replace(&slots[6], 12 * MIB, 16);
    replace(&slots[8], 33 * MIB, 16);
    resize(&slots[8], 36 * MIB);
    resize(&slots[8], 34 * MIB);
    replace(&slots[10], 57 * MIB, 16);
    resize(&slots[10], 70 * MIB);
    resize(&slots[10], 58 * MIB);
    CHECK_HEAP();
    for (int i = 0; i < SLOTS; i++) release(&slots[i]);
    gt_trim();
    fill_and_empty(600 * KIB);
    /* A refusal makes it give back address space. */
    CHECK(!gt_malloc(PTRDIFF_MAX / 100000));
    errno = UNTOUCHED;
    fill_and_empty(20 * KIB);
    for (int i = 0; i < SLOTS; i++) release(&slots[i]);
}

static size_t bytes_in_use(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return statistics.in_use.now;
}

/* Returns how many of the planned kind of call were made. */
static size_t run(struct plan planned) {
    *calls_made = 0;
    pid_t child = fork();
    if (child == 0) {
        size_t before = bytes_in_use();
        plan = planned;
        errno = UNTOUCHED;
        work();
        CHECK(bytes_in_use() == before);
        CHECK_HEAP();
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (status)
        fprintf(stderr, "with calls %zu to %zu of number %ld failing: status %d\n", planned.first,
                planned.last, planned.call, status);
    CHECK(status == 0);
    return *calls_made;
}

int main(int argc, char **argv) {
    static const long calls[] = {SYS_mmap, SYS_mremap, SYS_munmap, SYS_madvise};
    size_t step = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    calls_made =
        mmap(NULL, sizeof *calls_made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(calls_made != MAP_FAILED && step > 0);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        size_t count = run((struct plan){.call = calls[i]});
        CHECK(count > 0);
        for (size_t n = 1; n <= count; n += step) {
            run((struct plan){calls[i], n, n, false});
            run((struct plan){calls[i], n, SIZE_MAX, false});
        }
        fprintf(stderr, "system call %ld: %zu calls\n", calls[i], count);
    }
    run((struct plan){SYS_madvise, 1, SIZE_MAX, true});
    return 0;
}
