#include "job.h"

#include <errno.h>

static void *checked(void *block) {
    if (!block) fail("allocating");
    return block;
}

/* Writes to the stream's share of a block, leaving out the first `from` bytes. */
static char *use(const struct stream *stream, char *block, size_t from, size_t size, bool is_full) {
    size_t amount = stream->amount, end = size;
    switch (stream->touch) {
    case TOUCH_ALL:
        break;
    case TOUCH_START:
        if (amount < size) end = amount;
        break;
    case TOUCH_END:
        if (amount < size - from) from = size - amount;
        break;
    case TOUCH_PERCENT:
        from = from * amount / 100;
        end = size * amount / 100;
        break;
    case TOUCH_STRIDE:
        for (size_t at = 0; at < size; at += amount) block[at] = 1;
        return block;
    case TOUCH_SOME:
        if (!is_full) end = 1;
        break;
    }
    if (from < end) memset(block + from, 1, end - from);
    return block;
}

static void *new_block(const struct stream *stream, size_t size, bool is_full) {
    void *block = NULL;
    size_t written = 0;
    switch (stream->call) {
    case CALL_MALLOC:
        block = malloc(size);
        break;
    case CALL_CALLOC:
        block = calloc(1, size);
        break;
    case CALL_ALIGNED:
        errno = posix_memalign(&block, stream->alignment, size);
        break;
    case CALL_DOUBLED:
        for (size_t part = 16; part < size; written = part, part *= 2)
            block = use(stream, checked(realloc(block, part)), written, part, is_full);
        block = realloc(block, size);
        break;
    case CALL_SHRUNK:
        return checked(realloc(use(stream, checked(malloc(4 * size)), 0, size, is_full), size));
    }
    return use(stream, checked(block), written, size, is_full);
}

static void take_step(const struct stream *stream, void **slots, size_t step, uint64_t *state) {
    size_t round = step / stream->live, index = step % stream->live;
    if (round && (stream->life == LIFE_REPLACED || stream->life == LIFE_RESIZED))
        index = draw(state, stream->live);
    size_t size = draw_spread(state, stream->least, stream->most);
    if (stream->life == LIFE_GROWN) {
        uint64_t same_in_every_round = state_for(stream->least, index);
        size = draw_spread(&same_in_every_round, stream->least, stream->most);
        size = size * (round + 1) / (stream->steps / stream->live);
    }
    bool is_full = stream->touch == TOUCH_SOME && index % stream->amount == 0;

    void **slot = &slots[index];
    if (round && is_resized(stream)) {
        *slot = use(stream, checked(realloc(*slot, size)), 0, size, is_full);
    } else {
        free(*slot);
        *slot = new_block(stream, size, is_full);
    }
}

size_t slots_for_job(const struct phase *phase) {
    size_t count = 0;
    for (int i = 0; i < phase->stream_count; i++) count += phase->streams[i].live;
    return count;
}

/* The streams advance at rates that make them end together. */
void job_allocate(struct job *job, pthread_barrier_t *in_step) {
    enum { MEETINGS = 8 };
    const struct phase *phase = job->phase;
    size_t ticks = 0, done[MOST_STREAMS] = {0};
    for (int i = 0; i < phase->stream_count; i++)
        if (phase->streams[i].steps > ticks) ticks = phase->streams[i].steps;
    for (size_t tick = 1; tick <= ticks; tick++) {
        void **slots = job->slots;
        for (int i = 0; i < phase->stream_count; i++) {
            const struct stream *stream = &phase->streams[i];
            if (done[i] * ticks < tick * stream->steps)
                take_step(stream, slots, done[i]++, &job->state);
            slots += stream->live;
        }
        if (in_step && tick * MEETINGS / ticks > (tick - 1) * MEETINGS / ticks)
            pthread_barrier_wait(in_step);
    }
}

void job_free(const struct job *job) {
    /* A prime above any count, so that stepping by it visits every slot once. */
    enum { SHUFFLING_STEP = 1000003 };
    const struct phase *phase = job->phase;
    void **slots = job->slots;
    for (int i = 0; i < phase->stream_count; i++) {
        const struct stream *stream = &phase->streams[i];
        for (size_t done = 0; done < stream->live; done++) {
            size_t index = phase->frees_shuffled ? done * SHUFFLING_STEP % stream->live : done;
            if (stream->survivor_every && (index + 1) % stream->survivor_every == 0) continue;
            free(slots[index]);
            slots[index] = NULL;
        }
        slots += stream->live;
    }
}
