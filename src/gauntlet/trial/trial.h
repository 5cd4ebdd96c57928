// One sample of one variant: its hooks, its limit, its server, and the program.
#pragma once

#include "process/capture.h"
#include "process/variables.h"
#include "trial/meter.h"
#include "trial/readings.h"

struct trial {
    const struct benchmark_plan *benchmark;
    const struct variant_plan *variant;
    const char *input;     // the program's standard input, or NULL
    size_t client_warmups; // untimed runs of the client against the server
    bool skip_idle;        // do not wait to read the server's idle memory

    struct habits *habits; // of the variant, which the run adds to; or NULL
    bool watch_closely;    // the time does not count, so get the memory right at any cost

    const struct limit_plan *limits; // NULL to run outside any cgroup
    uint64_t memory;                 // the limit; 0 for none

    // These two apply to the subject: the server if there is one, else the program.
    const char *instrument;                  // a library to preload before the allocator, or NULL
    const string_list *instrument_variables; // or NULL

    // It may run for days: only the end of any output is kept, and the subject lasts until all that
    // it started has ended.
    bool open_ended;

    // Called with the subject's launcher once it has started, and with 0 before it is ended; or
    // NULL.
    void (*on_subject)(void *context, pid_t launcher);
    // With a server, called just before and just after the client's measured run; or NULL.
    void (*on_client)(void *context, bool running);
    void *context;

    struct variables_size padded_size; // zero for no padding
    size_t extra_padding;
};

struct outcome {
    bool failed;
    enum failure_reason reason;
    char *detail, *stderr_tail;

    int ignored_status; // that the program exited with, under --ignore-failure; or 0
    reading_list readings;
    struct capture output;   // the program's standard output, mapped
    char *subject;           // the file that was executed as the subject
    bool neighbour_finished; // before the run did
    int survivors;           // processes that outlived the program, and were killed
    char survivor[16];       // the name of one

    moment_list moments;  // the subject's memory over time
    double largest;       // the peak memory of its largest process alone
    size_t looks, asleep; // at the program; those at which all of it slept
    bool memory_unsure;   // its processes were not looked at often enough to catch their peak
    bool cpu_unsure;      // children that nobody waited for may have used more than was seen
    const char *spoiled;  // why its time in turns is worthless, as a phrase; or NULL
};

// A run that fails is an outcome. False means that there was no run to judge: a command could not
// start, or the tool was interrupted. Either way, nothing is left running.
bool trial_run(struct workspace *workspace, const struct trial *trial, struct outcome *outcome,
               struct error *error);

// One of several trials that run together, with no server and no limit.
struct copy {
    struct trial trial;
    struct outcome *outcome;
    double turn;     // seconds; 0 to run in one piece
    double patience; // it is given up as spoiled once its turns add up to this
};

// Prepares all, lets their programs run one at a time in this order until each has ended, and
// concludes all. Fails as trial_run does.
bool trial_run_in_turns(struct workspace *workspace, const struct copy *copies, size_t count,
                        struct error *error);

void outcome_free(struct outcome *outcome);

// The subject's environment, before padding.
string_list trial_variables(struct workspace *workspace, const struct trial *trial);
