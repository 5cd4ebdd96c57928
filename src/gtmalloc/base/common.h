/* Compiler hints and the arithmetic that every layer uses. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 8, "gtmalloc needs a 64-bit address space");

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define EXPORT __attribute__((visibility("default")))
/* On a declaration, this spares each use a load from the GOT. */
#define HIDDEN __attribute__((visibility("hidden")))
/* Sets a large, zeroed variable apart, so that the small ones share a page: each page that a start
 * touches costs a fault. */
#define BULKY __attribute__((section(".bss.bulky")))
/* The dynamic TLS models call malloc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* For values that publish no other data: a lock, or the program's hand-over of a block, does that.
 */
#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)

/* An invariant, which only a debug build checks. */
#ifdef NDEBUG
#define ASSERT(condition) ((void)sizeof(condition))
#else
#define ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* SMALL_PAGE is the smallest page that any kernel has. */
enum { CACHE_LINE = 64, MIN_ALIGNMENT = 16, SMALL_PAGE = 4 << 10 };

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t clamp_size(size_t value, size_t least, size_t most) {
    return min_size(max_size(value, least), most);
}

/* a - b, or 0 where b is the larger. */
static inline size_t excess_over(size_t a, size_t b) {
    return a > b ? a - b : 0;
}

static inline bool is_power_of_two(size_t value) {
    return value && !(value & (value - 1));
}

static inline unsigned log2_floor(size_t value) {
    return 63 ^ (unsigned)__builtin_clzl(value);
}

static inline size_t round_up(size_t value, size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline char *align_up(char *address, size_t power_of_two) {
    return address + (-(uintptr_t)address & (power_of_two - 1));
}

static inline char *align_down(char *address, size_t power_of_two) {
    return address - ((uintptr_t)address & (power_of_two - 1));
}

/* On x86 the builtin fetches for reading, unless the build is for newer processors only. Those that
 * lack this instruction ignore it. */
static inline void prefetch_for_writing(const void *address) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Spreads addresses over 2^bits buckets (Fibonacci hashing). */
static inline size_t hash_address(const void *address, unsigned bits) {
    return (uintptr_t)address * 0x9e3779b97f4a7c15u >> (64 - bits);
}
