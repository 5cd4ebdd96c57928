/* Draws a workload from a seed. A choice that is listed twice is twice as likely. */
#include "recipe.h"

/* These keep a workload to about a tenth of a second. */
enum { MOST_WRITTEN = 64 * MIB, MOST_BLOCKS = 200000, MOST_ASKED = 1024 * MIB };

#define PICK(state, ...)                                                                           \
    ((const size_t[]){__VA_ARGS__})[draw(state, COUNT_OF(((const size_t[]){__VA_ARGS__})))]

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool one_in(uint64_t *state, size_t count) {
    return draw(state, count) == 0;
}

uint64_t state_for(uint64_t seed, uint64_t part) {
    uint64_t state = seed * 1000003 + part;
    for (int round = 0; round < 3; round++) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15U + 1;
    return state;
}

size_t draw_spread(uint64_t *state, size_t least, size_t most) {
    int doublings = 63 - __builtin_clzl(most / least);
    if (doublings < 2) return least + draw(state, most - least + 1);
    int chosen = (int)draw(state, doublings);
    size_t low = least << chosen, high = chosen == doublings - 1 ? most : 2 * low;
    return low + draw(state, high - low + 1);
}

static void draw_sizes(struct stream *stream, uint64_t *state) {
    size_t floor = PICK(state, 8, 8, 32, 32, 512, 512, 8 * KIB, 8 * KIB, 128 * KIB, 2 * MIB);
    size_t size = draw_spread(state, floor, 32 * floor);
    if (one_in(state, 4)) size = (size_t)1 << (63 - __builtin_clzl(size));
    stream->least = size;
    stream->most = smaller(size * PICK(state, 1, 1, 2, 4, 16, 256), 64 * MIB);
}

static void draw_call(struct stream *stream, uint64_t *state) {
    stream->call = PICK(state, CALL_MALLOC, CALL_MALLOC, CALL_MALLOC, CALL_MALLOC, CALL_MALLOC,
                        CALL_CALLOC, CALL_CALLOC, CALL_ALIGNED, CALL_DOUBLED, CALL_SHRUNK);
    stream->alignment = PICK(state, 32, 64, 64, 256, 512, PAGE, PAGE, 16 * KIB, 64 * KIB, 2 * MIB);
    while (stream->alignment > 64 && stream->alignment > 16 * stream->most) stream->alignment /= 2;
}

static void draw_touch(struct stream *stream, uint64_t *state) {
    stream->touch = PICK(state, TOUCH_ALL, TOUCH_ALL, TOUCH_ALL, TOUCH_START, TOUCH_START,
                         TOUCH_END, TOUCH_PERCENT, TOUCH_STRIDE, TOUCH_SOME);
    if (stream->most <= PAGE) stream->touch = TOUCH_ALL;
    if (stream->touch == TOUCH_PERCENT)
        stream->amount = PICK(state, 2, 10, 25, 40, 60, 80);
    else if (stream->touch == TOUCH_SOME)
        stream->amount = PICK(state, 2, 3, 10, 30);
    else if (stream->touch == TOUCH_STRIDE)
        stream->amount = draw_spread(state, PAGE, smaller(stream->most, 4 * MIB) + PAGE);
    else
        stream->amount = draw_spread(state, 1, smaller(stream->most / 4 + 1, 256 * KIB));
}

static void draw_life(struct stream *stream, uint64_t *state) {
    stream->life = PICK(state, LIFE_HELD, LIFE_HELD, LIFE_HELD, LIFE_HELD, LIFE_REPLACED,
                        LIFE_REPLACED, LIFE_QUEUED, LIFE_RESIZED, LIFE_GROWN);
    stream->is_brief = stream->life != LIFE_HELD && stream->life != LIFE_GROWN && one_in(state, 3);
    stream->survivor_every = PICK(state, 0, 0, 0, 1, 1, 2, 5, 20, 50, 400);
}

static void draw_crew(struct phase *phase, uint64_t *state, bool is_threaded, bool forks) {
    phase->crew = CREW_MAIN;
    phase->jobs = 1;
    phase->is_handed_over = false;
    if (forks && one_in(state, 2)) {
        phase->crew = CREW_FORKED;
        phase->jobs = (int)PICK(state, 1, 2, 4, 8, 16);
    } else if (is_threaded && !one_in(state, 5)) {
        phase->crew =
            PICK(state, CREW_TOGETHER, CREW_TOGETHER, CREW_IN_TURN, CREW_IN_TURN, CREW_FRESH);
        phase->jobs = (int)draw_spread(state, 2, MOST_THREADS);
        phase->is_handed_over = one_in(state, 3);
    }
}

static void draw_streams(struct phase *phase, uint64_t *state) {
    phase->stream_count = (int)PICK(state, 1, 1, 1, 2, 2, 3);
    for (int i = 0; i < phase->stream_count; i++) {
        draw_sizes(&phase->streams[i], state);
        draw_call(&phase->streams[i], state);
        draw_touch(&phase->streams[i], state);
        draw_life(&phase->streams[i], state);
    }
}

/* An allocator that learns from one phase meets the same blocks, used in another way. */
static void change_one_trait(struct phase *phase, uint64_t *state) {
    struct stream *stream = &phase->streams[draw(state, phase->stream_count)];
    void (*const changes[])(struct stream *, uint64_t *) = {draw_touch, draw_touch, draw_call,
                                                            draw_life};
    changes[draw(state, COUNT_OF(changes))](stream, state);
}

/* A server's threads hold few blocks, of many sizes. */
static void serve_requests(struct phase *phase, uint64_t *state) {
    struct stream *stream = &phase->streams[0];
    *stream = (struct stream){.least = 16, .life = LIFE_REPLACED, .is_brief = true};
    stream->most = draw_spread(state, 256, 32 * KIB);
}

static void drift(struct phase *phase, size_t percent) {
    for (int i = 0; i < phase->stream_count; i++) {
        struct stream *stream = &phase->streams[i];
        stream->least = smaller(stream->least * percent / 100 + 8, 64 * MIB);
        stream->most = smaller(stream->most * percent / 100 + 8, 64 * MIB);
    }
}

/* About how much a block of this size makes resident, under a perfect allocator. */
static size_t written_part(const struct stream *stream, size_t size) {
    switch (stream->touch) {
    case TOUCH_ALL:
        return size;
    case TOUCH_PERCENT:
        return smaller(size, size * stream->amount / 100 + PAGE);
    case TOUCH_STRIDE:
        return smaller(size, (size / stream->amount + 1) * PAGE);
    case TOUCH_SOME:
        return smaller(size, size / stream->amount + PAGE);
    default:
        return smaller(size, stream->amount + PAGE);
    }
}

/* The blocks that a job can afford, as one of `shares` equal parts of the workload. */
static size_t affordable(const struct stream *stream, size_t written, size_t shares) {
    enum { SAMPLES = 64 };
    uint64_t state = 1;
    size_t sizes = 0, parts = 0;
    for (int i = 0; i < SAMPLES; i++) {
        size_t size = draw_spread(&state, stream->least, stream->most);
        sizes += size;
        parts += written_part(stream, size);
        /* realloc may copy what was never written. */
        if (stream->call == CALL_DOUBLED || is_resized(stream)) parts += size / 4;
        if (stream->call == CALL_ALIGNED) parts += smaller(stream->alignment, PAGE);
    }
    size_t count = smaller(written * SAMPLES / parts, (size_t)MOST_ASKED * SAMPLES / sizes);
    return smaller(count, MOST_BLOCKS) / shares;
}

/* Jobs that can't afford one block each are dropped. */
static void set_counts(struct phase *phase, size_t written, size_t shares, uint64_t *state) {
    shares *= phase->stream_count;
    for (int i = 0; i < phase->stream_count; i++) {
        size_t count = affordable(&phase->streams[i], written, shares);
        phase->jobs = (int)smaller(phase->jobs, count ? count : 1);
    }
    for (int i = 0; i < phase->stream_count; i++) {
        struct stream *stream = &phase->streams[i];
        /* Jobs that take turns and keep little reuse one another's memory, and so can be larger. */
        bool reuses = (phase->crew == CREW_IN_TURN || phase->crew == CREW_FRESH) &&
                      (!stream->survivor_every || stream->survivor_every >= 20);
        size_t sharing_jobs = reuses ? (phase->jobs + 5) / 6 : phase->jobs;
        size_t count = affordable(stream, written, shares * sharing_jobs);
        if (!count) count = 1;
        stream->live = stream->is_brief ? smaller(count, PICK(state, 1, 2, 8, 32)) : count;
        stream->steps = stream->life == LIFE_HELD ? count : 3 * count;
        /* Brief blocks are quick, and a thread's caches take many of them to fill. */
        if (stream->is_brief && phase->jobs > 1) stream->steps *= 4;
    }
}

void draw_recipe(struct recipe *recipe, uint64_t seed) {
    uint64_t state = state_for(seed, 0);
    bool is_threaded = draw(&state, 5) < 2, forks = one_in(&state, 5);
    size_t drift_percent = one_in(&state, 4) ? PICK(&state, 60, 85, 115, 130, 200) : 0;
    size_t written = draw_spread(&state, MOST_WRITTEN / 6, MOST_WRITTEN);
    int count = (int)(drift_percent ? 4 + draw(&state, MOST_PHASES - 3) : 1 + draw(&state, 4));
    *recipe = (struct recipe){.seed = seed, .phase_count = count};

    for (int i = 0; i < count; i++) {
        struct phase *phase = &recipe->phases[i];
        if (i) *phase = phase[-1];
        if (i && drift_percent) {
            drift(phase, drift_percent);
            continue;
        }
        if (i && one_in(&state, 2))
            change_one_trait(phase, &state);
        else
            draw_streams(phase, &state);
        draw_crew(phase, &state, is_threaded, forks && i);
        if (phase->crew == CREW_TOGETHER && one_in(&state, 3)) serve_requests(phase, &state);
        phase->frees_shuffled = one_in(&state, 3);
        phase->clears = i && one_in(&state, 5);
        phase->trims = one_in(&state, 10);
    }
    /* Later phases mostly reuse memory, which is quicker than faulting it in. */
    for (int i = 0; i < count; i++)
        set_counts(&recipe->phases[i], written, (count + 2) / 3, &state);
}
