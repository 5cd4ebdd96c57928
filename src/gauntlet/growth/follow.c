#include "growth/follow.h"

#include "allocators/allocators.h"
#include "base/file.h"
#include "growth/mappings.h"
#include "process/clock.h"
#include "process/install.h"
#include "process/interrupt.h"
#include "proof/proof.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

bool following_check_installed(struct error *error) {
    char *tap = install_path(GROWTH_TAP_PART);
    bool found = access(tap, R_OK) == 0 ||
                 error_set(error, "%s is missing; build or install Gauntlet again", tap);
    free(tap);
    return found;
}

// While the subject runs, the first interrupt is the watch's, which ends the run in good order.
static void on_subject(void *context, pid_t launcher) {
    struct following *following = context;
    if (launcher) {
        growth_watch_start(&following->watch, launcher);
        following->workspace->interrupts_heeded++;
    } else {
        growth_watch_stop(&following->watch);
    }
}

static void on_client(void *context, bool running) {
    struct following *following = context;
    *(running ? &following->work.from : &following->work.to) =
        clock_now() - following->watch.started;
}

static bool is_mostly_followed(const history *looks) {
    double resident = 0, unfollowed = 0;
    size_t followed = 0;
    vector_each(look, looks) {
        resident += look_resident(look);
        unfollowed += look->outside[OUTSIDE_UNFOLLOWED];
        followed += look->followed;
    }
    return followed && unfollowed <= resident / 2;
}

static char *find_refusal(const struct following *following, const struct allocator *allocator) {
    const struct observer *observer = &following->watch.observer;
    struct error why;
    if (!is_mostly_followed(&following->watch.looks)) {
        const char *subject = following->outcome.subject;
        if (subject && !program_takes_preload(subject, &why)) return xstrdup(why.text);
        return xstrdup(observer->obstacle ? observer->obstacle
                                          : "it ended before the first look at its memory");
    }
    if (observer->incomplete)
        return xstrdup("the instrument had no memory left to note its blocks in; raise its limit "
                       "on address space");
    if (allocator->path && !file_same(allocator->path, observer->allocator))
        return xformat("%s did not serve it, but %s; check that the library loads, and defines "
                       "malloc",
                       allocator->path, observer->allocator);
    return NULL;
}

static bool open_ledger(struct growth_watch *watch, const char *path, struct error *error) {
    watch->observer.ledger = watch->ledger = shared_file_create(path, sizeof *watch->ledger, error);
    // On an overlay file system, a list of mappings may give another inode than stat does.
    mapping_list own = {0};
    mappings_read(getpid(), &own);
    vector_each(mapping, &own)
        if (mapping->start == (uintptr_t)watch->ledger)
            watch->observer.ledger_inode = mapping->file.inode;
    vector_free(&own);
    return watch->ledger != NULL;
}

bool following_run(struct following *following, struct workspace *workspace, struct trial trial,
                   struct error *error) {
    struct growth_watch *watch = &following->watch;
    char *tap = install_path(GROWTH_TAP_PART), *path = workspace_new_path(workspace);
    string_list variables = {0};
    vector_push(&variables, xformat(GROWTH_VARIABLE "=%s", path));
    trial.instrument = tap;
    trial.instrument_variables = &variables;
    trial.padded_size = (struct variables_size){0};
    trial.on_subject = on_subject;
    trial.on_client = on_client;
    trial.context = following;
    following->workspace = workspace;
    following->work.to = INFINITY;
    pthread_mutex_init(&watch->lock, NULL);

    int heeded = workspace->interrupts_heeded;
    bool ran = open_ledger(watch, path, error) &&
               (trial_run(workspace, &trial, &following->outcome, error) ||
                (watch->looks.count && interrupt_signal()));
    workspace->interrupts_heeded = heeded;
    history_drop_torn(&watch->looks);
    if (ran) following->refusal = find_refusal(following, &trial.variant->allocator);
    unlink(path);
    string_list_free(&variables);
    free(path);
    free(tap);
    return ran;
}

void following_free(struct following *following) {
    struct growth_watch *watch = &following->watch;
    if (watch->ledger) munmap(watch->ledger, sizeof *watch->ledger);
    pthread_mutex_destroy(&watch->lock);
    observer_free(&watch->observer);
    history_free(&watch->looks);
    outcome_free(&following->outcome);
    free(following->refusal);
}
