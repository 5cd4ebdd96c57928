// Fills a region with small blocks and frees them all, in each way that we compare. The ways take
// turns, each sample in a process of its own. Prints a Markdown table of medians.
#include "gtmalloc.hpp"
#include "kernel_time.h"
#include "timing.h"

#include <cstdint>
#include <cstdio>
#include <dlfcn.h>
#include <obstack.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

namespace {

constexpr size_t million = 1000000, per_request = 1000, requests = 2000, rounds = 15;

void *blocks[million];

struct plain_malloc {
    void *allocate(size_t size) {
        return malloc(size);
    }
    void release(size_t count) {
        for (size_t i = 0; i < count; i++) free(blocks[i]);
    }
};

struct heap_at_once {
    gt_heap *heap = gt_heap_new();
    void *allocate(size_t size) {
        return gt_heap_alloc(heap, size);
    }
    void release(size_t) {
        gt_heap_destroy(heap);
    }
};

struct heap_one_by_one : heap_at_once {
    void release(size_t count) {
        plain_malloc().release(count);
        gt_heap_destroy(heap);
    }
};

// Loaded privately, so that it serves only its own heaps.
struct mimalloc_heap {
    static inline void *(*heap_new)();
    static inline void *(*heap_malloc)(void *, size_t);
    static inline void (*heap_destroy)(void *);

    static bool load() {
        void *library = dlopen("libmimalloc.so.2", RTLD_NOW);
        if (!library) library = dlopen("libmimalloc.so.3", RTLD_NOW);
        if (!library) return false;
        heap_new = reinterpret_cast<decltype(heap_new)>(dlsym(library, "mi_heap_new"));
        heap_malloc = reinterpret_cast<decltype(heap_malloc)>(dlsym(library, "mi_heap_malloc"));
        heap_destroy = reinterpret_cast<decltype(heap_destroy)>(dlsym(library, "mi_heap_destroy"));
        return heap_new && heap_malloc && heap_destroy;
    }

    void *heap = heap_new();
    void *allocate(size_t size) {
        return heap_malloc(heap, size);
    }
    void release(size_t) {
        heap_destroy(heap);
    }
};

struct gnu_obstack {
    obstack stack;
    gnu_obstack() {
        obstack_init(&stack);
    }
    void *allocate(size_t size) {
        return obstack_alloc(&stack, static_cast<int>(size));
    }
    void release(size_t) {
        obstack_free(&stack, nullptr);
    }
};

template <typename Resource>
struct standard {
    Resource resource;
    void *allocate(size_t size) {
        return resource.allocate(size);
    }
    void release(size_t) {
        resource.release();
    }
};

// Sizes from 8 to 128 bytes, and a word written to each.
template <typename Region>
void fill(Region &region, size_t count) {
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        blocks[i] = region.allocate(8 + (state >> 60) * 8);
        *static_cast<volatile size_t *>(blocks[i]) = i;
    }
}

enum figure { FILL, RELEASE, RELEASE_IN_KERNEL, REQUEST, FIGURES };

template <typename Region>
void measure(double (*figures)[rounds], size_t round) {
    for (void *&block : blocks) block = nullptr;
    double start = seconds_now();
    Region big;
    fill(big, million);
    double filled = seconds_now(), kernel_before = kernel_seconds();
    big.release(million);
    double released = seconds_now(), in_kernel = kernel_seconds() - kernel_before;
    figures[FILL][round] = (filled - start) * 1e3;
    figures[RELEASE][round] = (released - filled - in_kernel) * 1e3;
    figures[RELEASE_IN_KERNEL][round] = in_kernel * 1e3;

    for (size_t i = 0; i < requests; i++) {
        Region small;
        fill(small, per_request);
        small.release(per_request);
    }
    figures[REQUEST][round] = (seconds_now() - released) * 1e6 / requests;
}

const struct way {
    const char *name;
    void (*measure)(double (*figures)[rounds], size_t round);
} ways[] = {
    {"malloc, then free each", measure<plain_malloc>},
    {"gt_heap, then free each", measure<heap_one_by_one>},
    {"gt_heap_destroy", measure<heap_at_once>},
    {"mi_heap_destroy", measure<mimalloc_heap>},
    {"obstack", measure<gnu_obstack>},
    {"std::pmr monotonic", measure<standard<std::pmr::monotonic_buffer_resource>>},
    {"std::pmr unsynchronized pool", measure<standard<std::pmr::unsynchronized_pool_resource>>},
};
constexpr size_t way_count = sizeof ways / sizeof *ways;

using results = double[way_count][FIGURES][rounds];

bool sample(results &all, size_t way, size_t round) {
    pid_t child = fork();
    if (child == 0) {
        ways[way].measure(all[way], round);
        _exit(0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void print_table(results &all) {
    puts("| Way | Allocate a million, ms | Free them, ms | Times faster than free "
         "| Kernel besides, ms | A region of 1,000, µs |\n"
         "| --- | ---: | ---: | ---: | ---: | ---: |");
    for (size_t way = 0; way < way_count; way++) {
        auto median = [&](figure which) { return median_of(all[way][which], rounds); };
        printf("| %s | %.1f | %.3f | %.1f | %.1f | %.1f |\n", ways[way].name, median(FILL),
               median(RELEASE), median_of(all[0][RELEASE], rounds) / median(RELEASE),
               median(RELEASE_IN_KERNEL), median(REQUEST));
    }
}

} // namespace

int main() {
    if (!mimalloc_heap::load()) {
        fputs("cannot load mimalloc; install libmimalloc2.0 or libmimalloc3\n", stderr);
        return 1;
    }
    void *shared =
        mmap(nullptr, sizeof(results), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        perror("mmap");
        return 1;
    }
    results &all = *static_cast<results *>(shared);
    for (size_t turn = 0; turn < rounds * way_count; turn++) {
        size_t round = turn / way_count, way = (turn + round) % way_count;
        if (sample(all, way, round)) continue;
        fprintf(stderr, "%s failed\n", ways[way].name);
        return 1;
    }
    print_table(all);
    return 0;
}
