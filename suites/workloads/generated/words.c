/* Describes a phase in one line. */
#include "recipe.h"

#include <stdio.h>

static void print_crew(const struct phase *phase) {
    static const char *const crews[] = {
        [CREW_TOGETHER] = "threads at once",
        [CREW_IN_TURN] = "pooled threads in turn",
        [CREW_FRESH] = "new threads in turn",
        [CREW_FORKED] = "forked workers",
    };
    if (phase->crew == CREW_MAIN)
        printf("main thread:");
    else
        printf("%d %s, each:", phase->jobs, crews[phase->crew]);
}

static void print_touch(const struct stream *stream) {
    static const char *const around_amount[][2] = {
        [TOUCH_START] = {"first ", " B written"},
        [TOUCH_END] = {"last ", " B written"},
        [TOUCH_PERCENT] = {"first ", "% written"},
        [TOUCH_STRIDE] = {"a byte in every ", " written"},
        [TOUCH_SOME] = {"one in ", " filled"},
    };
    const char *const *words = around_amount[stream->touch];
    if (stream->touch == TOUCH_ALL)
        printf(", filled");
    else
        printf(", %s%zu%s", words[0], stream->amount, words[1]);
}

static void print_stream(const struct stream *stream) {
    static const char *const calls[] = {
        [CALL_MALLOC] = "malloc",
        [CALL_CALLOC] = "calloc",
        [CALL_ALIGNED] = "posix_memalign",
        [CALL_DOUBLED] = "doubling realloc",
        [CALL_SHRUNK] = "shrinking realloc",
    };
    static const char *const lives[] = {
        [LIFE_REPLACED] = "replaced at random",
        [LIFE_QUEUED] = "replaced oldest first",
        [LIFE_RESIZED] = "resized at random",
        [LIFE_GROWN] = "grown side by side",
    };
    printf(" %zu x %zu", stream->live, stream->least);
    if (stream->most > stream->least) printf("..%zu", stream->most);
    printf(" B by %s", calls[stream->call]);
    if (stream->call == CALL_ALIGNED) printf(" to %zu", stream->alignment);
    print_touch(stream);
    if (stream->life != LIFE_HELD)
        printf(", %s %zu times", lives[stream->life], stream->steps - stream->live);
    if (stream->survivor_every > 1)
        printf(", one in %zu kept", stream->survivor_every);
    else
        printf(", %s kept", stream->survivor_every ? "all" : "none");
}

void print_phase(const struct phase *phase) {
    if (phase->clears) printf("free what was kept; ");
    print_crew(phase);
    for (int i = 0; i < phase->stream_count; i++) {
        if (i) printf(" +");
        print_stream(&phase->streams[i]);
    }
    if (phase->frees_shuffled) printf("; freed out of order");
    if (phase->is_handed_over) printf("; freed by another thread");
    if (phase->trims) printf("; malloc_trim");
    printf("\n");
}
