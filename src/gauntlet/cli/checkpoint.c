#include "cli/checkpoint.h"

#include "base/file.h"
#include "process/clock.h"
#include "render/formats/formats.h"

#include <math.h>
#include <unistd.h>

#define LEAST_INTERVAL 0.1
#define SHARE_OF_TIME 0.05

struct checkpoint checkpoint_for(const struct presentation *presentation) {
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++) {
        const char *path = presentation->exports[i];
        if (path && !file_is_stream(path))
            return (struct checkpoint){.export = path, .due = clock_now() + LEAST_INTERVAL};
    }
    return (struct checkpoint){0};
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

static void render_unfinished(struct buffer *out, const struct result *result) {
    struct judgement *judgement = judge(result);
    warning_add(&judgement->warnings, "interrupted",
                "The race had not ended when this was saved. Only whole rounds are kept.");
    render_json(out, judgement);
    judgement_free(judgement);
}

void checkpoint_save(struct checkpoint *checkpoint, const struct result *result) {
    double start = clock_now();
    if (!checkpoint->export || start < checkpoint->due || !result->series.count) return;
    if (!checkpoint->path) checkpoint->path = unused_path(checkpoint->export);
    struct buffer out = {0};
    render_unfinished(&out, result);
    struct error reported_at_the_end; // when the export beside it fails likewise
    file_replace(checkpoint->path, out.data, out.length, &reported_at_the_end);
    buffer_free(&out);
    checkpoint->due = start + fmax((clock_now() - start) / SHARE_OF_TIME, LEAST_INTERVAL);
}

void checkpoint_discard(struct checkpoint *checkpoint) {
    if (checkpoint->path) unlink(checkpoint->path);
}

void checkpoint_free(struct checkpoint *checkpoint) {
    string_set(&checkpoint->path, NULL);
}
