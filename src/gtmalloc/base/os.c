/* Everything goes through syscall(): other preloaded libraries wrap mmap, and allocate in it. */
#include "base/os.h"

#include "base/checker.h"
#include "base/instalment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The kernel's values, which older and other libcs' headers lack. */
enum { ADVICE_COLD = 20, ADVICE_POPULATE_WRITE = 23, ADVICE_COLLAPSE = 25, REMAP_DONTUNMAP = 4 };
enum { FUTEX_PRIVATE_WAIT = 128, FUTEX_PRIVATE_WAKE = 129, FUTEX_PRIVATE_CMP_REQUEUE = 132 };

/* The call's result, or minus the error number. */
static long kernel(long call, long a, long b, long c, long d, long e) {
    int saved = errno;
    long result = syscall(call, a, b, c, d, e, 0L);
    if (result == -1) result = -errno;
    errno = saved;
    return result;
}

/* Some kernels and emulators accept a misaligned length, and then act on a neighbour's bytes. */
static long on_pages(long call, const char *start, size_t bytes, long c, long d, long e) {
    if (((uintptr_t)start | bytes) & (os_page_size() - 1)) abort();
    return kernel(call, (long)start, (long)bytes, c, d, e);
}

static long advise(const char *start, size_t bytes, int advice) {
    return on_pages(SYS_madvise, start, bytes, advice, 0, 0);
}

static char *as_address(long result) {
    return result < 0 ? NULL : (char *)result; // NOLINT(performance-no-int-to-ptr): a raw call
}

size_t os_page_size(void) {
    static _Atomic size_t known; /* Every writer stores the same value. */
    size_t size = load_relaxed(&known);
    if (unlikely(!size)) {
        size = getauxval(AT_PAGESZ);
        store_relaxed(&known, size);
    }
    return size;
}

static _Atomic size_t processors = 1; /* A tuning hint: it orders nothing. */

size_t os_processors(void) {
    return load_relaxed(&processors);
}

void os_count_processors(void) {
    uint64_t mask[64];
    long bytes = kernel(SYS_sched_getaffinity, 0, sizeof mask, (long)mask, 0, 0);
    size_t count = 0;
    for (long i = 0; i < bytes / (long)sizeof *mask; i++)
        count += (size_t)__builtin_popcountll(mask[i]);
    if (count) store_relaxed(&processors, count);
}

bool os_has_huge_pages(void) {
    return os_page_size() == 4 * KIB;
}

uint64_t os_random(void) {
    uint64_t words[2] = {(uintptr_t)&os_random, (uintptr_t)&processors};
    char *given = as_address((long)getauxval(AT_RANDOM));
    if (given) memcpy(words, given, sizeof words);
    /* libc takes its stack guard from the same bytes, so neither word may show in the result. */
    return words[0] * (words[1] | 1) ^ words[1] >> 17;
}

/* No MAP_NORESERVE: some sandboxes refuse it. */
static char *map_near(char *hint, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    checker_before_mapping();
    char *start = as_address(on_pages(SYS_mmap, hint, bytes, PROT_READ | PROT_WRITE, flags, -1));
    checker_after_mapping(NULL, 0, start, bytes);
    return start;
}

char *os_map(size_t bytes, size_t alignment) {
    size_t slack = excess_over(alignment, os_page_size()), total;
    if (__builtin_add_overflow(bytes, slack, &total)) return NULL;
    char *mapping = map_near(NULL, total);
    if (!mapping) return NULL;
    char *start = align_up(mapping, alignment);
    size_t before = (size_t)(start - mapping);
    /* A trim that fails strands only address space that was never touched. */
    if (before) os_unmap(mapping, before);
    if (before < slack) os_unmap(start + bytes, slack - before);
    os_allow_huge_pages(start, bytes, false);
    return start;
}

enum os_placement os_map_at(char *start, size_t bytes) {
    char *mapping = map_near(start, bytes);
    if (!mapping) return OS_NO_MEMORY;
    if (mapping != start) {
        os_unmap(mapping, bytes);
        return OS_OCCUPIED;
    }
    os_allow_huge_pages(start, bytes, false);
    return OS_PLACED;
}

bool os_unmap(char *start, size_t bytes) {
    checker_before_mapping();
    bool is_gone = on_pages(SYS_munmap, start, bytes, 0, 0, 0) == 0;
    checker_after_mapping(is_gone ? start : NULL, bytes, NULL, 0);
    return is_gone;
}

char *os_remap(char *start, size_t bytes, size_t new_bytes) {
    checker_before_mapping();
    char *moved =
        as_address(on_pages(SYS_mremap, start, bytes, (long)new_bytes, MREMAP_MAYMOVE, 0));
    checker_after_mapping(moved ? start : NULL, bytes, moved, new_bytes);
    return moved;
}

char *os_take_page(char *page) {
    size_t bytes = os_page_size();
    int flags = MREMAP_MAYMOVE | REMAP_DONTUNMAP;
    instalment_spend(3 * COST_OF_A_CALL);
    /* The move undoes mlock on the whole of the page's mapping. A flag that its neighbours lack
     * makes it a mapping by itself. */
    advise(page, bytes, MADV_RANDOM);
    checker_before_mapping();
    char *moved = as_address(on_pages(SYS_mremap, page, bytes, (long)bytes, flags, 0));
    checker_after_mapping(NULL, 0, moved, bytes);
    return moved;
}

/* With nobody to wake or requeue, all that the call does is to compare the word with 0. */
enum os_word os_look_at_word(const void *word) {
    static uint32_t other;
    long result = kernel(SYS_futex, (long)word, FUTEX_PRIVATE_CMP_REQUEUE, 0, 0, (long)&other);
    return result == -EAGAIN ? OS_WORD_SET : result ? OS_WORD_UNREADABLE : OS_WORD_ZERO;
}

/* Two calls that change nothing: emulators let the first succeed anywhere, and old kernels the
 * second. */
bool os_is_unmapped(const void *address) {
    size_t page = os_page_size();
    char *start = align_down((char *)address, page);
    return advise(start, page, MADV_WILLNEED) == -ENOMEM ||
           on_pages(SYS_mremap, start, page, (long)page, 0, 0) == -EFAULT;
}

/* Where huge pages were allowed and have not been split since. It only prices a split, so addresses
 * may share an entry. */
static _Atomic bool may_be_whole[SMALL_PAGE] BULKY;

static _Atomic bool *wholeness_of(const char *address) {
    return &may_be_whole[(uintptr_t)address / HUGE_PAGE % sizeof may_be_whole];
}

/* The kernel frees part of a huge page only once the page is split, which it otherwise puts off
 * until memory is short. Marking one small page of it as cold splits it at once. */
static void split_at(char *page) {
    advise(page, os_page_size(), ADVICE_COLD);
    if (!load_relaxed(wholeness_of(page))) return;
    store_relaxed(wholeness_of(page), false);
    instalment_spend(COST_OF_A_SPLIT);
}

void os_split_huge_pages(char *start, size_t bytes) {
    if (!os_has_huge_pages()) return;
    char *end = start + bytes, *last = end - os_page_size();
    bool cuts_first = start != align_down(start, HUGE_PAGE);
    bool cuts_last = end != align_down(end, HUGE_PAGE);
    if (cuts_first) split_at(start);
    if (cuts_last && (!cuts_first || align_down(last, HUGE_PAGE) > start)) split_at(last);
}

THREAD_LOCAL uint32_t instalment_left = INSTALMENT_UNLIMITED;

bool os_discard(char *start, size_t bytes) {
    instalment_spend(COST_OF_A_CALL + bytes);
    os_split_huge_pages(start, bytes);
    return advise(start, bytes, MADV_DONTNEED) == 0;
}

bool os_discard_clears(void) {
    enum { UNKNOWN, CLEARS, KEEPS };
    static _Atomic int known; /* Every writer stores the same value. */
    if (load_relaxed(&known) != UNKNOWN) return load_relaxed(&known) == CLEARS;
    size_t page = os_page_size();
    char *scratch = map_near(NULL, page);
    if (!scratch) return true;
    *(volatile char *)scratch = 1;
    /* An honest failure says nothing about other ranges: this one may be locked. */
    if (advise(scratch, page, MADV_DONTNEED) == 0)
        store_relaxed(&known, *(volatile char *)scratch ? KEEPS : CLEARS);
    os_unmap(scratch, page);
    return load_relaxed(&known) != KEEPS;
}

void os_prepare_for_huge_pages(char *start, size_t bytes) {
    advise(start, bytes, MADV_DONTNEED);
}

void os_allow_huge_pages(char *start, size_t bytes, bool allowed) {
    advise(start, bytes, allowed ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    if (!allowed) return;
    for (size_t done = 0; done < bytes; done += HUGE_PAGE)
        store_relaxed(wholeness_of(start + done), true);
}

void os_collapse(char *start) {
    os_allow_huge_pages(start, HUGE_PAGE, true);
    advise(start, HUGE_PAGE, ADVICE_COLLAPSE);
    os_allow_huge_pages(start, HUGE_PAGE, false);
}

void os_populate(char *start, size_t bytes) {
    advise(start, bytes, ADVICE_POPULATE_WRITE);
}

void os_wait(_Atomic uint32_t *word, uint32_t value, unsigned ms) {
    struct timespec limit = {ms / 1000, ms % 1000 * 1000000L};
    kernel(SYS_futex, (long)word, FUTEX_PRIVATE_WAIT, value, ms ? (long)&limit : 0, 0);
}

void os_wake(_Atomic uint32_t *word, int sleepers) {
    kernel(SYS_futex, (long)word, FUTEX_PRIVATE_WAKE, sleepers, 0, 0);
}

uint64_t os_milliseconds(void) {
    struct timespec now = {0};
    int saved = errno;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    errno = saved;
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

uint64_t os_ticks(void) {
    uint64_t count = 0;
#if defined(__x86_64__)
    __asm__ volatile("lfence; rdtsc; shl $32, %%rdx; or %%rdx, %0"
                     : "=a"(count)
                     :
                     : "rdx", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count) : : "memory");
#endif
    return count;
}

int os_open(const char *path, int flags) {
    return (int)kernel(SYS_openat, AT_FDCWD, (long)path, flags | O_CLOEXEC, 0666, 0);
}

void os_close(int fd) {
    kernel(SYS_close, fd, 0, 0, 0, 0);
}

size_t os_read(int fd, char *buffer, size_t size) {
    long length = kernel(SYS_read, fd, (long)buffer, (long)size, 0, 0);
    return length < 0 ? 0 : (size_t)length;
}

int os_write(int fd, const char *text, size_t length) {
    while (length) {
        long written = kernel(SYS_write, fd, (long)text, (long)length, 0, 0);
        if (written == -EINTR) continue;
        if (written <= 0) return written ? (int)-written : EIO;
        text += written;
        length -= (size_t)written;
    }
    return 0;
}
