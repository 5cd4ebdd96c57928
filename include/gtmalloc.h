/* gtmalloc: a drop-in malloc, with pools, heaps, limits, statistics and a heap profile.
 *
 * Linking or preloading the library replaces malloc; this header is only for the extras. Functions
 * that fail return NULL or -1 and set errno. docs/api.md has the details.
 */
#ifndef GTMALLOC_H
#define GTMALLOC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GT_API __attribute__((__visibility__("default")))
#define GT_USE_RESULT __attribute__((__warn_unused_result__))
#define GT_ALLOCATES(...) __attribute__((__malloc__, __alloc_size__(__VA_ARGS__))) GT_USE_RESULT
/* Without this, GCC warns a caller that a fresh block is read. The library's own build, which
 * defines GTMALLOC_VERSION, would get that warning with it. */
#if __GNUC__ >= 11 && !defined(__clang__) && !defined(GTMALLOC_VERSION)
#define GT_ADDRESS_ONLY(argument) __attribute__((__access__(__none__, argument)))
#else
#define GT_ADDRESS_ONLY(argument)
#endif

/* Such as "1.2.3". */
GT_API const char *gt_version(void);

/* gtmalloc under names of its own, whichever malloc the process has. As the standard functions. */

GT_API void *gt_malloc(size_t size) GT_ALLOCATES(1);
GT_API void *gt_calloc(size_t count, size_t size) GT_ALLOCATES(1, 2);
GT_API void *gt_aligned_alloc(size_t alignment, size_t size) GT_ALLOCATES(2);
GT_API void *gt_realloc(void *block, size_t size) GT_USE_RESULT;
GT_API void gt_free(void *block);
GT_API size_t gt_usable_size(const void *block) GT_ADDRESS_ONLY(1);

/* The process's heap */

/* Gives free memory back to the kernel. Returns 1 if there was any. */
GT_API int gt_trim(void);

/* Checks the allocator's records and free lists. Returns NULL, or a sentence on the damage. */
GT_API const char *gt_verify(void);

/* Allocation fails with ENOMEM rather than hold more than `bytes`. 0 lifts the limit. */
GT_API void gt_set_limit(size_t bytes);

/* Called, with no lock held, when `size` bytes cannot be had even after cached memory has been
 * given back. It may free blocks or raise the limit; the allocation is then tried once more. */
typedef void gt_limit_handler(size_t size, void *context);
GT_API void gt_set_limit_handler(gt_limit_handler *handler, void *context);

GT_API void gt_set_huge_pages(int enabled);

/* Whether a thread gives cached memory back after a few idle seconds. Off by default. */
GT_API void gt_set_background(int enabled);

/* Statistics, in bytes. docs/api.md says which figures are exact and which are bounds. */

typedef struct gt_figure {
    size_t now, peak;
} gt_figure;

typedef struct gt_class_statistics {
    size_t max_size;  /* It has the blocks above the class before, up to this size. */
    gt_figure in_use; /* Usable bytes of live blocks. */
    gt_figure held;   /* The pages that they lie in. */
    size_t cached;    /* Free blocks that threads and heaps keep at hand. */
} gt_class_statistics;

#define GT_CLASS_COUNT 66

typedef struct gt_statistics {
    gt_figure in_use;   /* Usable bytes of live blocks. */
    gt_figure resident; /* Pages that blocks lie in or that are cached, touched or not. */
    gt_figure cached;   /* Free, and kept for reuse: by threads, or as whole pages. */
    gt_figure mapped;   /* Address space, the allocator's own records included. */
    size_t limit;       /* 0 for none. */
    gt_class_statistics classes[GT_CLASS_COUNT];
} gt_statistics;

/* Pass sizeof *statistics as `size`: later releases may add fields at the end. */
GT_API void gt_stats(gt_statistics *statistics, size_t size);

typedef enum gt_stats_format { GT_STATS_TEXT, GT_STATS_JSON } gt_stats_format;
GT_API int gt_stats_print(int fd, gt_stats_format format);

/* The sampled heap profile */

/* Samples one allocation in about `interval` bytes from now on; 0 is the default, 1 MiB. */
GT_API void gt_profile_start(size_t interval);

/* Writes the live samples for pprof. NULL is the file that GTMALLOC_PROFILE names. */
GT_API int gt_profile_dump(const char *path);

/* Heaps: blocks of any size that can be freed all at once. Any thread may use a heap, and plain
 * free() and realloc() accept its blocks. Sizes of 0 fail with EINVAL. */

typedef struct gt_heap gt_heap;

GT_API gt_heap *gt_heap_new(void);

/* A heap inside `buffer`, which makes no system call and takes no lock. It is for one thread at a
 * time, and its blocks go to gt_heap_free and gt_heap_realloc only. */
GT_API gt_heap *gt_heap_new_in(void *buffer, size_t size);

/* These lack the malloc attribute: a walk is a second way to a block, which it would rule out. */
GT_API void *gt_heap_alloc(gt_heap *heap, size_t size);
GT_API void *gt_heap_calloc(gt_heap *heap, size_t count, size_t size);
GT_API void *gt_heap_aligned_alloc(gt_heap *heap, size_t alignment, size_t size);
/* On failure, size 0 included, the block stays as it was. */
GT_API void *gt_heap_realloc(gt_heap *heap, void *block, size_t size) GT_USE_RESULT;
GT_API void gt_heap_free(gt_heap *heap, void *block);

/* Allocation fails with ENOMEM rather than let gt_heap_used pass `bytes`. 0 lifts the limit. */
GT_API void gt_heap_set_limit(gt_heap *heap, size_t bytes);

/* The usable bytes of its live blocks. */
GT_API size_t gt_heap_used(gt_heap *heap);

/* Calls `visit` on each live block until it returns non-zero; returns that value, 0 at the end, or
 * -1 when out of memory. `visit` may allocate and free. Blocks that it frees are not visited, and
 * those that it allocates may be. */
typedef int gt_heap_visitor(void *block, size_t usable_size, void *context);
GT_API int gt_heap_walk(gt_heap *heap, gt_heap_visitor *visit, void *context);

/* Frees every block at once. */
GT_API void gt_heap_destroy(gt_heap *heap);

/* Pools: objects of one size, for one thread at a time. */

typedef struct gt_pool gt_pool;

typedef struct gt_pool_options {
    size_t size;
    size_t alignment; /* 0 for malloc's. */
    size_t max_idle;  /* 0 for no bound. */
    /* Each may be NULL. `construct` builds a new object, and returns non-zero if it cannot; `reset`
     * runs each time one comes back; `destruct` runs before its memory is freed. With any of them,
     * an idle object keeps all its contents. */
    int (*construct)(void *object, void *context);
    void (*reset)(void *object, void *context);
    void (*destruct)(void *object, void *context);
    void *context;
} gt_pool_options;

GT_API gt_pool *gt_pool_new(size_t size);
GT_API gt_pool *gt_pool_new_with(const gt_pool_options *options);
GT_API void *gt_pool_alloc(gt_pool *pool);
GT_API void gt_pool_free(gt_pool *pool, void *object);
GT_API size_t gt_pool_idle(const gt_pool *pool);

/* Destroys all idle objects but `keep`, and gives their pages back to the kernel. */
GT_API void gt_pool_trim(gt_pool *pool, size_t keep);

/* Destroys every object, idle or not. */
GT_API void gt_pool_destroy(gt_pool *pool);

/* The inline fast paths, which are not for direct use. A pool starts with this, so its layout is
 * fixed. A plain pool links its idle objects in a list. One with callbacks or a bound stacks them
 * in an array, which leaves them untouched and needs no count. */
struct gt_pool_front {
    void *list;
    void **top, **bottom, **end;
};

/* The address of a pool that stacks has this bit set, so telling the two apart takes no load. */
enum { GT_POOL_STACKS = 16 };

#ifdef __cplusplus
#define GT_CAST(type, value) reinterpret_cast<type>(value)
#else
#define GT_CAST(type, value) ((type)(value))
#endif

static inline void *gt_pool_alloc_inline(gt_pool *pool) {
    struct gt_pool_front *idle = GT_CAST(struct gt_pool_front *, pool);
    void *object = idle->list;
    if (__builtin_expect(!!object, 1)) {
        __builtin_memcpy(&idle->list, object, sizeof object);
        return object;
    }
    return idle->top != idle->bottom ? *--idle->top : gt_pool_alloc(pool);
}

static inline void gt_pool_free_inline(gt_pool *pool, void *object) {
    struct gt_pool_front *idle = GT_CAST(struct gt_pool_front *, pool);
    /* All ones for a pool that stacks, else 0: one comparison rules out both that and NULL. */
    uintptr_t bar = 0 - (GT_CAST(uintptr_t, pool) / GT_POOL_STACKS & 1);
    if (__builtin_expect(GT_CAST(uintptr_t, object) > bar, 1)) {
        __builtin_memcpy(object, &idle->list, sizeof object);
        idle->list = object;
    } else if (object && idle->top < idle->end) {
        *idle->top++ = object;
    } else {
        gt_pool_free(pool, object);
    }
}

#define gt_pool_alloc(pool) gt_pool_alloc_inline(pool)
#define gt_pool_free(pool, object) gt_pool_free_inline(pool, object)

#ifdef __cplusplus
}
#endif

#endif
