/* The corner cases of the allocation functions, where programs rely on what glibc does. */
#include "cases.h"
#include "entries.h"

#include <errno.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI,clang-analyzer-unix.Malloc): odd calls are
// the subject

#define CHECK_FAILS(call, error) CHECK((errno = 0, !(call)) && errno == (error))

/* An errno that no call of the allocator's would set. */
enum { UNTOUCHED = EDOM };

static const size_t hopeless_sizes[] = {
    (size_t)1 << 47,         (size_t)1 << 48, PTRDIFF_MAX,   (size_t)PTRDIFF_MAX + 1,
    SIZE_MAX - 64 * KIB + 1, SIZE_MAX - 4096, SIZE_MAX - 15, SIZE_MAX};

#define FOR_EACH(size, sizes)                                                                      \
    for (size_t index_ = 0, (size);                                                                \
         index_ < sizeof(sizes) / sizeof *(sizes) && ((size) = (sizes)[index_], true); index_++)

static void check_and_free(void *block, size_t size, size_t alignment) {
    CHECK(block && (uintptr_t)block % alignment == 0);
    size_t usable = malloc_usable_size(block);
    CHECK(usable >= size && usable == gt_usable_size(block));
    ((char *)block)[0] = ((char *)block)[usable - 1] = 1;
    free(block);
}

static void *posix_aligned(size_t alignment, size_t size) {
    void *block = NULL;
    CHECK(posix_memalign(&block, alignment, size) == 0);
    return block;
}

static size_t bytes_in_use(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return statistics.in_use.now;
}

CASE(libc_allocates_from_us, ANYWHERE) {
    static char text[4000];
    memset(text, 'x', sizeof text - 1);
    size_t before = bytes_in_use();
    char *copy = strdup(text);
    CHECK(bytes_in_use() >= before + sizeof text);
    free(copy);
    CHECK(bytes_in_use() == before);
}

CASE(size_zero_gives_a_unique_block, ANYWHERE) {
    void *blocks[] = {malloc(0),         malloc(0),        calloc(0, 5),
                      calloc(5, 0),      realloc(NULL, 0), reallocarray(NULL, 0, 9),
                      memalign(4096, 0), valloc(0),        aligned_alloc(64, 0),
                      memalign(MIB, 0),  pvalloc(0),       posix_aligned(8 * MIB, 0)};
    size_t count = sizeof blocks / sizeof *blocks;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) CHECK(blocks[i] != blocks[j]);
    for (size_t i = 0; i < count; i++) check_and_free(blocks[i], 0, 16);
    CHECK_HEAP();
}

CASE(resizing_to_zero_frees, ANYWHERE) {
    size_t before = bytes_in_use();
    FOR_EACH(size, telling_sizes) {
        errno = UNTOUCHED;
        CHECK(!realloc(malloc(size), 0) && !reallocarray(malloc(size), 0, 7));
        CHECK(errno == UNTOUCHED && bytes_in_use() == before);
    }
}

CASE(hopeless_sizes_give_enomem, ANYWHERE) {
    FOR_EACH(size, hopeless_sizes) {
        CHECK_FAILS(malloc(size), ENOMEM);
        CHECK_FAILS(calloc(1, size), ENOMEM);
        CHECK_FAILS(realloc(NULL, size), ENOMEM);
        CHECK_FAILS(reallocarray(NULL, size, 1), ENOMEM);
        CHECK_FAILS(aligned_alloc(4096, size), ENOMEM);
        CHECK_FAILS(memalign(64, size), ENOMEM);
        CHECK_FAILS(memalign(64 * MIB, size), ENOMEM);
        CHECK_FAILS(valloc(size), ENOMEM);
        CHECK_FAILS(pvalloc(size), ENOMEM);
        void *untouched = &size;
        CHECK(posix_memalign(&untouched, 64, size) == ENOMEM && untouched == &size);
    }
    CHECK_HEAP();
}

CASE(products_that_overflow_give_enomem, ANYWHERE) {
    volatile size_t half = (size_t)1 << 63, root = (size_t)1 << 32;
    char *volatile block = strdup("kept");
    CHECK_FAILS(calloc(half, 2), ENOMEM);
    CHECK_FAILS(calloc(2, half + 8), ENOMEM);
    CHECK_FAILS(calloc(root, root), ENOMEM);
    CHECK_FAILS(reallocarray(block, root, root), ENOMEM);
    CHECK_FAILS(reallocarray(block, half + 8, 2), ENOMEM);
    CHECK(strcmp(block, "kept") == 0);
    free(block);
}

CASE(a_failed_realloc_changes_nothing, ANYWHERE) {
    FOR_EACH(size, telling_sizes) {
        char *volatile block = malloc(size);
        block[0] = block[size - 1] = 7;
        for (size_t i = 0; i < sizeof hopeless_sizes / sizeof *hopeless_sizes; i++)
            CHECK_FAILS(realloc(block, hopeless_sizes[i]), ENOMEM);
        CHECK(block[0] == 7 && block[size - 1] == 7);
        CHECK_HEAP();
        free(block);
    }
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    CHECK(statistics.resident.peak < 256 * MIB);
}

CASE(success_leaves_errno_alone, ANYWHERE) {
    errno = UNTOUCHED;
    free(NULL);
    free_sized(NULL, 0);
    FOR_EACH(size, telling_sizes) {
        free(realloc(realloc(calloc(1, size), 2 * size), size / 2 + 1));
        free_sized(malloc(size), size);
        free_aligned_sized(aligned_alloc(4 * MIB, size), 4 * MIB, size);
        cfree(pvalloc(size));
    }
    CHECK(errno == UNTOUCHED);
}

CASE(posix_memalign_refuses_bad_alignments, ANYWHERE) {
    static const size_t bad[] = {0, 1, 2, 4, 24, 100, SIZE_MAX};
    void *untouched = &untouched;
    FOR_EACH(alignment, bad) CHECK(posix_memalign(&untouched, alignment, 8) == EINVAL);
    errno = 0;
    CHECK(posix_memalign(&untouched, (size_t)1 << 63, 8) == ENOMEM && errno == ENOMEM);
    CHECK(untouched == &untouched);
}

CASE(aligned_alloc_wants_a_power_of_two, ANYWHERE) {
    /* volatile: Clang 14 crashes on a constant alignment of 0. */
    static const volatile size_t bad[] = {0, 3, 24, 48, SIZE_MAX}, good[] = {1, 2, 4, 8};
    FOR_EACH(alignment, bad) CHECK_FAILS(aligned_alloc(alignment, 96), EINVAL);
    FOR_EACH(alignment, good) check_and_free(aligned_alloc(alignment, 33), 33, 16);
}

CASE(memalign_rounds_its_alignment_up, ANYWHERE) {
    static const volatile size_t asked_and_given[][2] = {
        {0, 16}, {3, 16}, {17, 32}, {48, 64}, {5000, 8192}, {1024 * MIB, 1024 * MIB}};
    for (size_t i = 0; i < sizeof asked_and_given / sizeof *asked_and_given; i++) {
        void *blocks[8];
        for (int j = 0; j < 8; j++) blocks[j] = memalign(asked_and_given[i][0], 10);
        for (int j = 0; j < 8; j++) check_and_free(blocks[j], 10, asked_and_given[i][1]);
    }
    volatile size_t largest = (size_t)1 << 63;
    CHECK_FAILS(memalign(largest, 1), ENOMEM);
    CHECK_FAILS(memalign(largest + 1, 1), EINVAL);
}

CASE(every_alignment_at_every_size, ANYWHERE) {
    for (size_t alignment = 8; alignment <= 16 * MIB; alignment *= 2) {
        FOR_EACH(size, telling_sizes) {
            void *first = aligned_alloc(alignment, size);
            check_and_free(posix_aligned(alignment, size), size, alignment);
            check_and_free(first, size, alignment);
        }
    }
    CHECK_HEAP();
}

CASE(valloc_follows_the_page_size, ANYWHERE) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    FOR_EACH(size, telling_sizes) {
        void *first = valloc(size);
        check_and_free(pvalloc(size), (size + page - 1) / page * page, page);
        check_and_free(first, size, page);
    }
}

static void *check_each_small_size(void *unused) {
    for (size_t size = 1; size <= 4200; size++) {
        void *first = malloc(size);
        check_and_free(malloc(size), size, 16);
        check_and_free(first, size, 16);
    }
    return unused;
}

CASE(every_size_is_aligned_to_16, ANYWHERE) {
    check_each_small_size(NULL);
    join_thread(start_thread(check_each_small_size, NULL));
}

/* The offset takes one more page, of which the part before the block is not usable. */
CASE(a_mapped_blocks_usable_size_ends_in_its_mapping, ANYWHERE) {
    for (int i = 0; i < 3; i++) {
        char *block = malloc(64 * MIB);
        size_t usable = malloc_usable_size(block), page = (size_t)sysconf(_SC_PAGESIZE);
        CHECK(usable >= 64 * MIB && (uintptr_t)block % page + usable <= 64 * MIB + page);
        block[usable - 1] = 1;
        free(block);
    }
}

CASE(the_usable_size_is_all_usable, ANYWHERE) {
    CHECK(malloc_usable_size(NULL) == 0);
    FOR_EACH(size, telling_sizes) {
        void *block = malloc(size), *neighbour = malloc(size);
        uintptr_t address = (uintptr_t)block;
        size_t usable = malloc_usable_size(block), marked = usable < MIB ? usable : 4 * KIB;
        memset((char *)block + usable - marked, 0x5a, marked);
        block = realloc(block, usable);
        CHECK((uintptr_t)block == address);
        block = realloc(block, 3 * usable);
        CHECK(is_filled((char *)block + usable - marked, marked, 0x5a));
        CHECK_HEAP();
        free(block);
        free(neighbour);
    }
}

CASE(sized_free_takes_a_block_that_shrank_in_place, ANYWHERE) {
    size_t before = bytes_in_use();
    FOR_EACH(size, telling_sizes) {
        size_t less = size - size / 3;
        free_sized(realloc(malloc(size), less), less);
    }
    CHECK(bytes_in_use() == before);
    CHECK_HEAP();
}

CASE(calloc_clears_reused_memory, ANYWHERE) {
    FOR_EACH(size, telling_sizes) {
        if (size > 5 * MIB) continue;
        for (int trim = 0; trim < 2; trim++) {
            free(memset(malloc(size), 0xff, size));
            if (trim) gt_trim();
            void *block = calloc(size, 1);
            CHECK(is_filled(block, size, 0));
            free(block);
        }
    }
}

#ifdef __GLIBC__
CASE(glibcs_aliases_share_the_heap, ANYWHERE) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = bytes_in_use();
    void *block = __libc_malloc(100);
    CHECK(bytes_in_use() > before);
    check_and_free(__libc_realloc(block, 5000), 5000, 16);
    check_and_free(__libc_calloc(10, 10), 100, 16);
    check_and_free(__libc_memalign(256, 10), 10, 256);
    check_and_free(__libc_valloc(10), 10, page);
    check_and_free(__libc_pvalloc(10), page, page);
    __libc_free(malloc(10));
    CHECK(bytes_in_use() == before);
}
#endif

// NOLINTEND(clang-analyzer-optin.portability.UnixAPI,clang-analyzer-unix.Malloc)
