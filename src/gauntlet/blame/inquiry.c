#include "blame/inquiry.h"

#include "process/install.h"
#include "proof/proof.h"

#include <sys/mman.h>
#include <unistd.h>

// Below this much CPU time, exec and exit can be most of a run.
#define JUDGED_SECONDS 0.02

static bool has_server(const struct trial *trial) {
    return trial->benchmark->server.commands.count > 0;
}

struct usage usage_of(const struct trial *trial, const struct outcome *outcome) {
    const reading_list *readings = &outcome->readings;
    bool server = has_server(trial);
    return (struct usage){
        .wall = readings_get(readings, METRIC_WALL),
        .cpu = server ? readings_get(readings, METRIC_SERVER_CPU)
                      : readings_get(readings, METRIC_USER) + readings_get(readings, METRIC_SYSTEM),
        .peak_resident = readings_get(readings, server ? METRIC_SERVER_PEAK_RSS : METRIC_PEAK_RSS)};
}

static size_t ledger_size(enum ledger_kind kind) {
    return kind == LEDGER_TIMING ? sizeof(struct timing_ledger) : sizeof(struct census_ledger);
}

static bool create_ledger(struct inquiry *inquiry, const char *path, struct error *error) {
    inquiry->head = shared_file_create(path, ledger_size(inquiry->kind), error);
    if (!inquiry->head) return false;
    inquiry->head->kind = inquiry->kind;
    if (inquiry->kind == LEDGER_TIMING) inquiry->timing->timer_only = inquiry->timer_only;
    if (inquiry->kind == LEDGER_CENSUS) inquiry->census->times_calls = inquiry->times_calls;
    return true;
}

static bool missed_most(const struct inquiry *inquiry) {
    if (inquiry->kind != LEDGER_TIMING || inquiry->usage.cpu < JUDGED_SECONDS) return false;
    double followed = (double)(inquiry->timing->followed_ns + inquiry->timing->loading_ns) / 1e9;
    return followed < inquiry->usage.cpu / 4;
}

static char *find_refusal(const struct inquiry *inquiry, const struct outcome *outcome) {
    if (outcome->failed) return xformat("under the instrument, it %s", outcome->detail);
    if (inquiry->head->images && !missed_most(inquiry)) return NULL;
    struct error why;
    if (inquiry->head->own_malloc[0])
        return xformat("%.*s has its own malloc, whose calls no preload can see; build it without",
                       LEDGER_PATH_SIZE, inquiry->head->own_malloc);
    if (outcome->subject && !program_takes_preload(outcome->subject, &why))
        return xstrdup(why.text);
    return xstrdup("the work was done where the preload did not reach: in a static or setuid "
                   "program, or behind a wrapper that drops LD_PRELOAD or " LEDGER_VARIABLE
                   "; run a dynamically linked program directly");
}

struct window {
    struct ledger *ledger;
    struct watch watch;
};

static void on_client(void *context, bool running) {
    struct window *window = context;
    window->ledger->paused = !running;
    if (!running) watch_stop(&window->watch);
}

static bool run_tapped(struct inquiry *inquiry, struct workspace *workspace, struct trial *trial,
                       struct error *error) {
    struct window window = {.ledger = inquiry->head};
    window.ledger->paused = has_server(trial);
    trial->on_client = on_client;
    trial->context = &window;
    if (inquiry->kind == LEDGER_CENSUS)
        watch_start(&window.watch, inquiry->census, &inquiry->curve);
    struct outcome outcome;
    bool ran = trial_run(workspace, trial, &outcome, error);
    watch_stop(&window.watch);
    trial->context = NULL;
    if (ran) {
        inquiry->usage = usage_of(trial, &outcome);
        inquiry->refusal = find_refusal(inquiry, &outcome);
    }
    outcome_free(&outcome);
    return ran;
}

bool inquiry_run(struct inquiry *inquiry, struct workspace *workspace, struct trial trial,
                 struct error *error) {
    char *tap = install_path(BLAME_TAP_PART), *path = workspace_new_path(workspace);
    string_list variables = {0};
    vector_push(&variables, xformat(LEDGER_VARIABLE "=%s", path));
    trial.instrument = tap;
    trial.instrument_variables = &variables;
    trial.skip_idle = true;
    trial.padded_size = (struct variables_size){0};
    // A census says nothing about time, and its tables must not push the program over a limit.
    if (inquiry->kind == LEDGER_CENSUS) trial.memory = 0;
    bool ran = create_ledger(inquiry, path, error) && run_tapped(inquiry, workspace, &trial, error);
    unlink(path);
    string_list_free(&variables);
    free(path);
    free(tap);
    return ran;
}

void inquiry_free(struct inquiry *inquiry) {
    if (inquiry->head) munmap(inquiry->head, ledger_size(inquiry->kind));
    free(inquiry->refusal);
}
