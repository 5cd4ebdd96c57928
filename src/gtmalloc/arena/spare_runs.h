/* An arena's few free runs, so that a program which keeps replacing barely used large blocks need
 * not visit the page pool for each. Filled blocks of these sizes lie in regions, which do the same.
 *
 * To the pool, these runs are in use and unproven. The arena's lock guards them.
 */
#pragma once

#include "pages/runs.h"

enum { SPARE_RUNS = 32 };

struct spare_runs {
    size_t bytes, bytes_at_probe;
    uint32_t count;
    uint32_t frees;
    bool is_open;                  /* It takes runs. */
    bool is_wanted;                /* It has been asked for a run since the last tidying. */
    struct range runs[SPARE_RUNS]; /* None touches another. */
};

/* The start of the run that fits most closely, or nothing. */
struct range spare_runs_take(struct spare_runs *spare, size_t bytes);

/* Offers a freed block's run. Returns whether it was taken. */
bool spare_runs_put(struct spare_runs *spare, struct range run);

/* Gives up what is too much beside `live` bytes of large blocks. Call it whenever those fall. */
void spare_runs_bound(struct spare_runs *spare, size_t live);

/* Gives them all to the page pool. */
void spare_runs_release(struct spare_runs *spare);
