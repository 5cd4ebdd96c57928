/* A workload as data. recipe.c draws one from a seed, words.c describes it, and run.c runs it.
 *
 * A workload is a series of phases. In a phase each of several jobs allocates up to three
 * interleaved streams of blocks, and then frees all but the survivors. */
#ifndef RECIPE_H
#define RECIPE_H

#include "workload.h"

#include <stdbool.h>

enum { PAGE = 4 * KIB, MOST_STREAMS = 3, MOST_PHASES = 14, MOST_THREADS = 200 };

enum call {
    CALL_MALLOC,
    CALL_CALLOC,
    CALL_ALIGNED,
    CALL_DOUBLED, /* realloc, doubling from a small start, as a vector is built */
    CALL_SHRUNK,  /* four times the size, cut down by realloc once it is written */
};

enum touch {
    TOUCH_ALL,
    TOUCH_START,   /* the first `amount` bytes */
    TOUCH_END,     /* the last `amount` bytes, as of a stack */
    TOUCH_PERCENT, /* the first `amount` percent */
    TOUCH_STRIDE,  /* a byte in every `amount` */
    TOUCH_SOME,    /* all of one block in `amount`, and the first byte of the others */
};

/* What becomes of a stream's blocks while its job runs. */
enum life {
    LIFE_HELD,
    LIFE_REPLACED, /* at random */
    LIFE_QUEUED,   /* the oldest is replaced */
    LIFE_RESIZED,  /* realloc to another of the stream's sizes, at random */
    LIFE_GROWN,    /* all grow to their size side by side, by realloc */
};

struct stream {
    size_t least, most;
    enum call call;
    size_t alignment;
    enum touch touch;
    size_t amount;
    enum life life;
    bool is_brief;         /* only a few blocks are live at once */
    size_t survivor_every; /* 0: no block outlives its job */
    size_t live, steps;    /* in each job: its slots, and how many times one is filled */
};

static inline bool is_resized(const struct stream *stream) {
    return stream->life == LIFE_RESIZED || stream->life == LIFE_GROWN;
}

enum crew {
    CREW_MAIN,
    CREW_TOGETHER, /* threads of the pool, all at once */
    CREW_IN_TURN,  /* threads of the pool, one at a time */
    CREW_FRESH,    /* one new thread after another */
    CREW_FORKED,
};

struct phase {
    enum crew crew;
    int jobs;
    bool is_handed_over; /* another thread frees a job's blocks */
    bool frees_shuffled;
    bool clears; /* begins by freeing earlier phases' survivors */
    bool trims;  /* ends with malloc_trim */
    int stream_count;
    struct stream streams[MOST_STREAMS];
};

struct recipe {
    uint64_t seed;
    int phase_count;
    struct phase phases[MOST_PHASES];
};

/* A random state for one part of a seed's work. Neighbouring arguments give unrelated states. */
uint64_t state_for(uint64_t seed, uint64_t part);

/* A number from `least` to `most`, each doubling about as likely as the next. */
size_t draw_spread(uint64_t *state, size_t least, size_t most);

void draw_recipe(struct recipe *recipe, uint64_t seed);

void print_phase(const struct phase *phase);

/* Runs phases `first` to `last`, and stores the peak so far after each, in MiB. */
void run_recipe(const struct recipe *recipe, int first, int last, double peaks[]);

#endif
