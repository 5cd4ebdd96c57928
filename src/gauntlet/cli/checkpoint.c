#include "cli/checkpoint.h"

#include "base/file.h"
#include "model/merge.h"
#include "process/clock.h"
#include "render/formats/formats.h"
#include "revisions/copy.h"

#include <math.h>
#include <unistd.h>

#define INTERVAL_BESIDE_EXPORT 0.1
#define INTERVAL_WITHOUT_EXPORT 3.0 // a short race, which is cheap to repeat, then writes nothing
#define SHARE_OF_TIME 0.05

// As the XDG Base Directory Specification has it. NULL for a user with no home.
static char *state_folder(void) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/') return xformat("%s/gauntlet", state);
    return home && *home == '/' ? xformat("%s/.local/state/gauntlet", home) : NULL;
}

struct checkpoint checkpoint_for(const struct presentation *presentation, const char *label) {
    struct checkpoint checkpoint = {.label = label};
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT && !checkpoint.export; i++) {
        const char *path = presentation->exports[i];
        if (path && !file_is_stream(path)) checkpoint.export = path;
    }
    if (!checkpoint.export) checkpoint.folder = state_folder();
    checkpoint.interval = checkpoint.export ? INTERVAL_BESIDE_EXPORT : INTERVAL_WITHOUT_EXPORT;
    checkpoint.due = clock_now() + checkpoint.interval;
    return checkpoint;
}

// What an earlier race left is its only record, and is not ours to replace.
static char *unused_path(const char *export) {
    char *path = xformat("%s.partial", export);
    for (int number = 2; access(path, F_OK) == 0; number++) {
        free(path);
        path = xformat("%s.partial-%d", export, number);
    }
    return path;
}

static char *choose_path(const struct checkpoint *checkpoint) {
    if (checkpoint->export) return unused_path(checkpoint->export);
    struct error no_reason_to_stop_the_race;
    make_folders(checkpoint->folder, &no_reason_to_stop_the_race);
    char *name = xformat("%s/race-%ld", checkpoint->folder, (long)getpid());
    char *path = unused_path(name);
    free(name);
    return path;
}

static void render_unfinished(struct buffer *out, struct result *result, const char *label) {
    struct error error;
    struct merge_input input = {result, NULL, label};
    struct result *labelled =
        label ? result_merge(&input, 1, (struct merge_options){.keep_inputs = true}, &error) : NULL;
    struct judgement *judgement = judge(labelled ? labelled : result);
    warning_add(&judgement->warnings, "interrupted",
                "The race had not ended when this was saved. Only whole rounds are kept.");
    render_json(out, judgement);
    judgement_free(judgement);
    result_free(labelled);
}

void checkpoint_save(struct checkpoint *checkpoint, struct result *result) {
    double start = clock_now();
    if (!checkpoint->export && !checkpoint->folder) return;
    if (start < checkpoint->due || !result->series.count) return;
    if (!checkpoint->path) checkpoint->path = choose_path(checkpoint);
    struct buffer out = {0};
    render_unfinished(&out, result, checkpoint->label);
    struct error reported_at_the_end; // when the export beside it fails likewise
    file_replace(checkpoint->path, out.data, out.length, &reported_at_the_end);
    buffer_free(&out);
    checkpoint->due = start + fmax((clock_now() - start) / SHARE_OF_TIME, checkpoint->interval);
}

void checkpoint_discard(struct checkpoint *checkpoint) {
    if (checkpoint->path) unlink(checkpoint->path);
}

void checkpoint_free(struct checkpoint *checkpoint) {
    string_set(&checkpoint->path, NULL);
    string_set(&checkpoint->folder, NULL);
}
