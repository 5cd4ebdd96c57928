#include "cases.h"
#include "figures.h"

#include <malloc.h>
#include <string.h>

static const gt_class_statistics *row_for(const gt_statistics *all, size_t size) {
    const gt_class_statistics *row = all->classes;
    while (row->max_size < size) row++;
    return row;
}

static void check_consistency(void) {
    gt_statistics all = statistics();
    size_t sum = 0;
    for (const gt_class_statistics *row = all.classes; row < all.classes + GT_CLASS_COUNT; row++) {
        CHECK(row->in_use.now + row->cached <= row->held.now && row->held.now <= row->held.peak);
        CHECK(row->in_use.now <= row->in_use.peak && row->in_use.peak <= row->held.peak);
        sum += row->in_use.now;
    }
    CHECK(sum == all.in_use.now && all.in_use.now + all.cached.now <= all.resident.now);
    CHECK(all.resident.now <= all.mapped.now && all.mapped.now <= status_bytes("VmSize"));
    CHECK(all.in_use.peak <= all.resident.peak && all.resident.peak <= all.mapped.peak);
    struct mallinfo2 info = mallinfo2();
    CHECK(info.uordblks + info.hblkhd == all.in_use.now);
    CHECK(info.arena + info.hblkhd == all.resident.now);
}

CASE(bytes_in_use_are_exact_after_every_call, ANYWHERE) {
    void *blocks[200] = {0};
    uint64_t seed = 5;
    size_t expected = in_use(), most = 0;
    gt_heap *heap = gt_heap_new();
    for (size_t i = 0; i < 10000; i++) {
        void **slot = &blocks[draw(&seed, 200)];
        size_t size = 1 + (draw(&seed, i % 100 ? 300 * KIB : 50 * MIB) >> draw(&seed, 16));
        expected -= malloc_usable_size(*slot);
        if (i % 3) free(*slot);
        *slot = i % 3 == 0   ? realloc(*slot, size)
                : i % 3 == 1 ? malloc(size)
                             : gt_heap_alloc(heap, size);
        expected += malloc_usable_size(*slot);
        most = expected > most ? expected : most;
        CHECK(in_use() == expected);
        if (i % 100 == 0) check_consistency();
    }
    CHECK(statistics().in_use.peak >= most);
}

CASE(each_class_counts_its_own_blocks_and_keeps_its_peak, ANYWHERE) {
    const size_t sizes[] = {16, 208, KIB, 5008, 256 * KIB};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size_t count = 4 * MIB / sizes[i], bytes = count * sizes[i];
        gt_statistics before = statistics();
        void *chain = allocate_chain(count, sizes[i]);
        gt_statistics full = statistics();
        free_chain(chain);
        gt_statistics after = statistics();
        size_t base = row_for(&before, sizes[i])->in_use.now;
        size_t counted = row_for(&full, sizes[i])->in_use.now - base;
        CHECK(counted == full.in_use.now - before.in_use.now);
        CHECK(counted >= bytes && counted < bytes + bytes / 100);
        gt_figure figure = row_for(&after, sizes[i])->in_use;
        CHECK(figure.now == base && figure.peak >= bytes && figure.peak < bytes + 256 * KIB);
        CHECK(after.in_use.peak < 5 * MIB && after.cached.now > MIB);
    }
    gt_trim();
    CHECK(statistics().cached.now == 0 && statistics().cached.peak > 3 * MIB);
}

CASE(resident_bytes_follow_the_kernels_count, NATIVE) {
    size_t before = status_bytes("RssAnon");
    void *small = allocate_chain(200000, 100), *medium = allocate_chain(8000, 2500);
    for (int stage = 0; stage < 3; stage++) {
        size_t kernels = status_bytes("RssAnon") - before, ours = statistics().resident.now;
        CHECK(kernels < ours + MIB && ours < kernels + 3 * MIB);
        if (stage < 2) free_chain(stage ? medium : small);
        if (stage == 1) gt_trim();
    }
    CHECK(statistics().resident.peak > 40 * MIB && statistics().resident.now < MIB);
}

static pthread_barrier_t stages;

static void *allocate_then_sleep(void *chain) {
    free_chain(allocate_chain(500, 320));
    *(void **)chain = allocate_chain(1000, 320);
    pthread_barrier_wait(&stages);
    pthread_barrier_wait(&stages);
    return NULL;
}

CASE(a_sleeping_threads_cache_is_not_in_use, ANYWHERE) {
    void *chain;
    pthread_barrier_init(&stages, NULL, 2);
    pthread_t thread = start_thread(allocate_then_sleep, &chain);
    pthread_barrier_wait(&stages);
    size_t full = in_use();
    free_chain(chain);
    gt_statistics all = statistics();
    CHECK(full - all.in_use.now == 1000 * (size_t)320);
    CHECK(row_for(&all, 320)->in_use.now < KIB && row_for(&all, 320)->cached > 0);
    pthread_barrier_wait(&stages);
    join_thread(thread);
    check_consistency();
}

CASE(callers_built_for_other_releases_get_what_fits, ANYWHERE) {
    struct {
        gt_statistics known;
        size_t later;
    } caller;
    memset(&caller, 0xff, sizeof caller);
    gt_stats(&caller.known, sizeof(gt_figure));
    CHECK(caller.known.in_use.now == in_use() && caller.known.resident.now == SIZE_MAX);
    gt_stats(&caller.known, sizeof caller);
    CHECK(caller.later == 0);
    CHECK(gt_stats_print(-1, GT_STATS_JSON) == -1 && errno == EBADF);
    CHECK(gt_profile_dump("unused") == -1 && errno == EINVAL);
}
