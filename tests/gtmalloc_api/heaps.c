#include "cases.h"
#include "figures.h"

#include <linux/seccomp.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLOTS = 300 };

static char buffer[8 * MIB];

/* What a heap should hold. Each block is filled with its slot's number. */
struct model {
    gt_heap *heap;
    size_t limit, largest, visited, visited_bytes;
    struct slot {
        unsigned char *block;
        size_t size;
    } slots[SLOTS];
};

static int find_in_model(void *block, size_t usable, void *context) {
    struct model *model = context;
    size_t i = 0;
    while (i < SLOTS && model->slots[i].block != block) i++;
    CHECK(i < SLOTS && usable >= model->slots[i].size);
    model->visited++;
    model->visited_bytes += usable;
    return 0;
}

static void check_walk(struct model *model) {
    size_t live = 0;
    for (size_t i = 0; i < SLOTS; i++) live += model->slots[i].block != NULL;
    model->visited = model->visited_bytes = 0;
    CHECK(gt_heap_walk(model->heap, find_in_model, model) == 0);
    CHECK(model->visited == live && model->visited_bytes == gt_heap_used(model->heap));
}

static void *allocate_somehow(gt_heap *heap, size_t size, uint64_t *seed) {
    size_t way = draw(seed, 3), alignment = way ? 16 : (size_t)1 << draw(seed, 17);
    void *block = way == 0   ? gt_heap_aligned_alloc(heap, alignment, size)
                  : way == 1 ? gt_heap_calloc(heap, size, 1)
                             : gt_heap_alloc(heap, size);
    CHECK((uintptr_t)block % alignment == 0 && (uintptr_t)block % 16 == 0);
    CHECK(!block || way != 1 || is_filled(block, size, 0));
    return block;
}

static void step(struct model *model, uint64_t *seed) {
    size_t index = draw(seed, SLOTS), size = 1 + (draw(seed, model->largest) >> draw(seed, 16));
    struct slot *slot = &model->slots[index];
    CHECK(is_filled(slot->block, slot->size, index));
    if (slot->block && draw(seed, 2)) {
        gt_heap_free(model->heap, slot->block);
        *slot = (struct slot){0};
        return;
    }
    errno = 0;
    unsigned char *block = slot->block ? gt_heap_realloc(model->heap, slot->block, size)
                                       : allocate_somehow(model->heap, size, seed);
    CHECK(block ? !errno : model->limit && errno == ENOMEM);
    if (!block) return;
    CHECK(is_filled(block, size < slot->size ? size : slot->size, index));
    *slot = (struct slot){memset(block, (int)index, size), size};
}

static void exercise(gt_heap *heap, size_t largest, size_t limit) {
    struct model model = {.heap = heap, .largest = largest};
    uint64_t seed = largest + limit;
    for (size_t i = 0; i < 12000; i++) {
        /* Late, so that the heap has blocks in stock by then. */
        if (i == 20) gt_heap_set_limit(heap, model.limit = limit);
        step(&model, &seed);
        CHECK(!model.limit || gt_heap_used(heap) <= limit);
        if (i % 500 == 0) check_walk(&model);
    }
}

static void exercise_and_destroy(size_t largest, size_t limit) {
    size_t before = in_use();
    gt_heap *heap = gt_heap_new();
    exercise(heap, largest, limit);
    CHECK_HEAP();
    CHECK(in_use() == before + gt_heap_used(heap));
    gt_heap_destroy(heap);
    CHECK(in_use() == before);
    CHECK_HEAP();
}

CASE(a_heap_agrees_with_its_model, ANYWHERE) {
    exercise_and_destroy(2 * KIB, 0);
    exercise_and_destroy(200 * KIB, 2 * MIB);
    exercise_and_destroy(300 * KIB, 0);
}

CASE(a_heap_agrees_with_its_model_under_the_profile, ANYWHERE) {
    gt_profile_start(16 * KIB);
    exercise_and_destroy(2 * KIB, 0);
    exercise_and_destroy(200 * KIB, 2 * MIB);
}

CASE(a_heap_in_a_buffer_makes_no_system_call, NATIVE) {
    /* From here on, any call but read, write and exit kills the process. */
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT)) skip("seccomp's strict mode is refused here");
    for (size_t limit = 0; limit <= 300 * KIB; limit += 300 * KIB) {
        gt_heap *heap = gt_heap_new_in(buffer + 3, sizeof buffer - 3);
        exercise(heap, 30 * KIB, limit);
        gt_heap_destroy(heap);
    }
    syscall(SYS_exit, 0);
}

CASE(a_heap_stays_inside_its_buffer, ANYWHERE) {
    for (size_t size = 0; size < 2000; size++) {
        char *start = buffer + 64 + size % 16, *block;
        memset(buffer, 1, 4 * KIB);
        errno = 0;
        gt_heap *heap = gt_heap_new_in(start, size);
        CHECK(heap ? size > 64 : size < 400 && errno == EINVAL);
        CHECK(!heap || gt_heap_alloc(heap, 1));
        while (heap && (block = gt_heap_alloc(heap, 16))) memset(block, 2, 16);
        CHECK(!heap || errno == ENOMEM);
        CHECK(is_filled((unsigned char *)buffer, (size_t)(start - buffer), 1));
        CHECK(is_filled((unsigned char *)start + size, KIB, 1));
    }
}

CASE(a_limit_can_be_reached_exactly_and_the_heap_lives_on, ANYWHERE) {
    for (size_t size = 16; size <= MIB; size *= 4) {
        gt_heap *heaps[] = {gt_heap_new(), gt_heap_new_in(buffer, sizeof buffer)};
        for (size_t i = 0; i < 2; i++) {
            void *first = gt_heap_alloc(heaps[i], size);
            gt_heap_set_limit(heaps[i], 3 * size);
            CHECK(gt_heap_alloc(heaps[i], size) && gt_heap_alloc(heaps[i], size));
            CHECK_FAILS(gt_heap_alloc(heaps[i], 1), ENOMEM);
            CHECK_FAILS(gt_heap_realloc(heaps[i], first, 2 * size), ENOMEM);
            gt_heap_free(heaps[i], first);
            CHECK(gt_heap_alloc(heaps[i], size));
            gt_heap_set_limit(heaps[i], 0);
            CHECK(gt_heap_alloc(heaps[i], size) && gt_heap_used(heaps[i]) == 4 * size);
            gt_heap_set_limit(heaps[i], 1);
            gt_heap_destroy(heaps[i]);
        }
    }
}

CASE(a_refused_block_is_never_mapped, ANYWHERE) {
    gt_heap *heap = gt_heap_new();
    gt_heap_set_limit(heap, MIB);
    CHECK_FAILS(gt_heap_alloc(heap, 500 * MIB), ENOMEM);
    CHECK(statistics().resident.peak < 10 * MIB);
}

CASE(plain_realloc_keeps_a_block_in_its_heap, ANYWHERE) {
    size_t before = in_use();
    gt_heap *heap = gt_heap_new();
    char *block = gt_heap_alloc(heap, 1);
    *block = 'x';
    for (size_t i = 0; i < 2 * (size_t)TELLING_SIZES; i++) {
        size_t size = telling_sizes[i < TELLING_SIZES ? i : 2 * TELLING_SIZES - 1 - i];
        block = realloc(block, size);
        CHECK(block && *block == 'x' && gt_heap_used(heap) == gt_usable_size(block));
    }
    CHECK(gt_heap_alloc(heap, 40 * MIB));
    gt_heap_destroy(heap);
    CHECK(in_use() == before);
}

static void *_Atomic mailboxes[64];

static int count_bytes(void *block, size_t usable, void *total) {
    (void)block;
    *(size_t *)total += usable;
    return 0;
}

/* Each block holds its own address, which a second owner would overwrite or a move outdate. */
static void *trade_blocks(void *heap) {
    static _Atomic uint64_t seeds;
    uint64_t seed = ++seeds;
    for (size_t i = 0, total = 0; i < 100000; i++) {
        void **block = gt_heap_alloc(heap, 16 + (draw(&seed, 3000) >> draw(&seed, 6)));
        block[1] = block;
        block = atomic_exchange(&mailboxes[draw(&seed, 64)], block);
        void *address = block;
        if (block && i % 4 == 0) block = realloc(block, 16 + draw(&seed, 2000));
        CHECK(!block || block[1] == address);
        free(block);
        if (i % 5000 == 0) CHECK(gt_heap_walk(heap, count_bytes, &total) == 0);
        if (i % 20000 == 0) gt_trim();
    }
    return NULL;
}

CASE(threads_share_a_heap_and_free_one_anothers_blocks, ANYWHERE) {
    gt_heap *heap = gt_heap_new();
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) threads[i] = start_thread(trade_blocks, heap);
    for (size_t i = 0; i < 3; i++) join_thread(threads[i]);
    for (size_t i = 0; i < 64; i++) free(mailboxes[i]);
    CHECK(gt_heap_used(heap) == 0);
    CHECK_HEAP();
}

static void *fill_and_destroy_heaps(void *unused) {
    for (size_t round = 0; round < 60; round++) {
        gt_heap *doomed = gt_heap_new(), *kept = gt_heap_new();
        size_t *blocks[500];
        for (size_t i = 0; i < 500; i++) {
            memset(gt_heap_alloc(doomed, 1000 - i % 3 * 100), 0, 800);
            *(blocks[i] = gt_heap_alloc(kept, 600 + i % 2 * 100)) = i;
        }
        gt_heap_destroy(doomed);
        free_chain(allocate_chain(1000, 500));
        for (size_t i = 0; i < 500; i++) CHECK(*blocks[i] == i);
        gt_heap_destroy(kept);
    }
    return unused;
}

CASE(destroying_a_heap_spares_its_neighbours, ANYWHERE) {
    pthread_t other = start_thread(fill_and_destroy_heaps, NULL);
    fill_and_destroy_heaps(NULL);
    join_thread(other);
    CHECK_HEAP();
}

CASE(destroying_a_heap_gives_its_pages_back, NATIVE) {
    size_t before = status_bytes("RssAnon");
    gt_heap *heap = gt_heap_new();
    for (size_t i = 0; i < 1000000; i++) *(char *)gt_heap_alloc(heap, 16 + i % 64) = 1;
    CHECK(status_bytes("RssAnon") > before + 40 * MIB);
    gt_heap_destroy(heap);
    CHECK(status_bytes("RssAnon") < before + 12 * MIB);
}

static int free_until_marked(void *block, size_t usable, void *heap) {
    (void)usable;
    if (*(int *)block) return *(int *)block;
    gt_heap_free(heap, block);
    free(malloc(100));
    return 0;
}

CASE(a_visitor_may_free_and_stop, ANYWHERE) {
    gt_heap *heaps[] = {gt_heap_new(), gt_heap_new_in(buffer, sizeof buffer)};
    for (size_t i = 0; i < 2; i++) {
        for (size_t size = 4; size < 400 * KIB; size *= 2) CHECK(gt_heap_calloc(heaps[i], 1, size));
        CHECK(gt_heap_walk(heaps[i], free_until_marked, heaps[i]) == 0);
        CHECK(gt_heap_used(heaps[i]) == 0);
        /* A compiler that took this for malloc would drop the store. */
        *(int *)gt_heap_alloc(heaps[i], sizeof(int)) = 42;
        CHECK(gt_heap_walk(heaps[i], free_until_marked, heaps[i]) == 42);
    }
}

/* Each block starts with its index. A replacement has the index SLOTS, and may be visited or not.
 */
struct thinning {
    gt_heap *heap;
    uint64_t seed;
    size_t largest;
    size_t *blocks[SLOTS]; /* NULL once freed. */
    bool was_visited[SLOTS];
};

static size_t *numbered_block(struct thinning *thinning, size_t *old, size_t index) {
    size_t size =
        sizeof index + (draw(&thinning->seed, thinning->largest) >> draw(&thinning->seed, 8));
    size_t *block = gt_heap_realloc(thinning->heap, old, size);
    CHECK(block);
    *block = index;
    return block;
}

static int do_nothing(void *block, size_t usable, void *context) {
    (void)block, (void)usable, (void)context;
    return 0;
}

static int free_another(void *block, size_t usable, void *context) {
    struct thinning *thinning = context;
    size_t index = *(size_t *)block;
    if (index == SLOTS) return 0;
    CHECK(index < SLOTS && thinning->blocks[index] == block && !thinning->was_visited[index]);
    CHECK(usable >= sizeof index);
    thinning->was_visited[index] = true;
    size_t victim = draw(&thinning->seed, 2) ? index ^ 1 : draw(&thinning->seed, SLOTS);
    size_t *doomed = thinning->blocks[victim];
    thinning->blocks[victim] = NULL;
    if (doomed) *doomed = SIZE_MAX;
    size_t way = draw(&thinning->seed, 8);
    if (way == 0 && doomed)
        numbered_block(thinning, doomed, SLOTS);
    else
        gt_heap_free(thinning->heap, doomed);
    if (way == 1) numbered_block(thinning, NULL, SLOTS);
    if (index % 100 == 0) gt_heap_walk(thinning->heap, do_nothing, NULL);
    if (index % 100 == 1) gt_trim();
    return 0;
}

CASE(a_walk_skips_what_its_visitor_frees_and_misses_nothing_else, ANYWHERE) {
    void *room = malloc(SLOTS * 200 * KIB);
    for (size_t largest = 16; largest < 8 * MIB; largest *= 16) {
        for (int in_buffer = 0; in_buffer < (largest < MIB ? 2 : 1); in_buffer++) {
            static struct thinning thinning;
            thinning = (struct thinning){.seed = largest, .largest = largest};
            thinning.heap = in_buffer ? gt_heap_new_in(room, SLOTS * 200 * KIB) : gt_heap_new();
            for (size_t i = 0; i < SLOTS; i++)
                thinning.blocks[i] = numbered_block(&thinning, NULL, i);
            CHECK(gt_heap_walk(thinning.heap, free_another, &thinning) == 0);
            for (size_t i = 0; i < SLOTS; i++)
                CHECK(thinning.was_visited[i] || !thinning.blocks[i]);
            gt_heap_destroy(thinning.heap);
        }
    }
    free(room);
}

CASE(bad_sizes_are_refused, ANYWHERE) {
    gt_heap *heaps[] = {gt_heap_new(), gt_heap_new_in(buffer, sizeof buffer)};
    for (size_t i = 0; i < 2; i++) {
        char *block = gt_heap_calloc(heaps[i], 1, 64);
        for (size_t size = SIZE_MAX - 40; size != 1; size++) {
            int error = size ? ENOMEM : EINVAL;
            CHECK_FAILS(gt_heap_alloc(heaps[i], size), error);
            CHECK_FAILS(gt_heap_calloc(heaps[i], size, 1), error);
            CHECK_FAILS(gt_heap_aligned_alloc(heaps[i], 64, size), error);
            CHECK_FAILS(gt_heap_realloc(heaps[i], block, size), error);
        }
        CHECK_FAILS(gt_heap_calloc(heaps[i], SIZE_MAX / 2 + 2, 2), ENOMEM);
        CHECK_FAILS(gt_heap_aligned_alloc(heaps[i], 0, 8), EINVAL);
        CHECK_FAILS(gt_heap_aligned_alloc(heaps[i], 48, 8), EINVAL);
        CHECK_FAILS(gt_heap_aligned_alloc(heaps[i], SIZE_MAX / 2 + 1, 8), ENOMEM);
        gt_heap_free(heaps[i], NULL);
        CHECK(gt_heap_used(heaps[i]) == 64);
    }
    CHECK_FAILS(gt_heap_new_in(NULL, MIB), EINVAL);
    CHECK_FAILS(gt_heap_new_in(buffer, SIZE_MAX), EINVAL);
    gt_heap_destroy(NULL);
}
