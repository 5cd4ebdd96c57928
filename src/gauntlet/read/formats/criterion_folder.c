// Criterion.rs's target/criterion folder. It holds BENCHMARK/BASELINE/sample.json, where BASELINE
// is "new" for the latest run, and otherwise "base" or a name given to --save-baseline.
#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/bounds.h"
#include "read/scan/decode.h"
#include "read/scan/json.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

struct saved_run {
    char *folder;         // that holds its sample.json
    const char *baseline; // the last part of `folder`
    time_t saved;
};
typedef VECTOR(struct saved_run) run_list;

static int by_file_name(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool find_runs(struct reader *reader, char *root, run_list *runs) {
    enum { DEEPEST = 8, MOST_FILES = 1000000 };
    FTS *tree =
        fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_file_name);
    if (!tree) return reader_error_at(reader, 0, "%s", strerror(errno));
    bool ok = true;
    size_t files = 0;
    for (FTSENT *file; ok && (file = fts_read(tree));) {
        if (file->fts_level == DEEPEST) fts_set(tree, file, FTS_SKIP);
        if (file->fts_info == FTS_DNR || file->fts_info == FTS_ERR)
            ok = error_set(reader->error, "%s: %s", file->fts_path, strerror(file->fts_errno));
        if (++files > MOST_FILES)
            ok = reader_error_at(
                reader, 0, "past the limit of %d files; give target/criterion itself", MOST_FILES);
        if (file->fts_info != FTS_F || !text_equal(file->fts_name, "sample.json")) continue;
        char *folder =
            xstrndup(file->fts_path, (size_t)(strrchr(file->fts_path, '/') - file->fts_path));
        vector_push(runs, (struct saved_run){folder, basename(folder), file->fts_statp->st_mtime});
    }
    fts_close(tree);
    return ok;
}

// Whether a folder beside this one, of another baseline, has the same samples.
static bool is_copy_of(const struct saved_run *run, const struct saved_run *other) {
    size_t parent = (size_t)(run->baseline - run->folder);
    if (other->baseline != other->folder + parent ||
        strncmp(run->folder, other->folder, parent) != 0)
        return false;
    struct buffer texts[2] = {0};
    bool same = true;
    for (size_t i = 0; i < 2; i++) {
        char *path = xformat("%s/sample.json", i ? other->folder : run->folder);
        struct error reported_later;
        same &= file_read(path, MOST_FILE_BYTES, &texts[i], &reported_later);
        free(path);
    }
    same &= text_equal(buffer_text(&texts[0]), buffer_text(&texts[1]));
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    return same;
}

// Criterion ends a run by copying "new" to the baseline that it saves. Where that happened, "new"
// would only be compared with itself. The runs of one benchmark are neighbours in the list.
static bool is_spare(const run_list *runs, const struct saved_run *run) {
    enum { MOST_BASELINES = 100 };
    if (!text_equal(run->baseline, "new")) return false;
    size_t place = (size_t)(run - runs->items);
    for (size_t i = place > MOST_BASELINES ? place - MOST_BASELINES : 0;
         i < runs->count && i <= place + MOST_BASELINES; i++)
        if (i != place && is_copy_of(run, &runs->items[i])) return true;
    return false;
}

static int rank_of(const struct saved_run *run) {
    return word_among(run->baseline, "main master before old") ? 0
           : text_equal(run->baseline, "new")                  ? 2
                                                               : 1;
}

static int by_age(const void *one, const void *other) {
    const struct saved_run *a = one, *b = other;
    if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
    return a->saved != b->saved ? (a->saved > b->saved) - (a->saved < b->saved)
                                : strverscmp(a->folder, b->folder);
}

// The values point into the reader's text, which the next file replaces.
static bool load(struct reader *reader, const char *path, json_values *values) {
    reader->name = path;
    buffer_free(&reader->text);
    if (!file_read(path, MOST_FILE_BYTES, &reader->text, reader->error)) return false;
    if (!decode_text(&reader->text, reader->error)) {
        error_prefix(reader->error, "%s: ", path);
        return false;
    }
    lines_free(&reader->lines);
    reader->lines = lines_over(&reader->text);
    lines_next(&reader->lines);
    return json_parse(reader, reader->text.data, values);
}

// benchmark.json has the name as it was printed; the folders have it with some characters replaced.
static bool read_run(struct reader *reader, const struct saved_run *run) {
    const char *root = reader->name, *below = run->folder + strnlen(run->folder, strlen(root));
    below += *below == '/';
    char *about_path = xformat("%s/benchmark.json", run->folder),
         *path = xformat("%s/sample.json", run->folder);
    char *from_path = run->baseline > below ? xstrndup(below, (size_t)(run->baseline - below - 1))
                                            : xstrdup("benchmark");
    json_values about = {0}, sample = {0};
    bool ok = access(about_path, F_OK) != 0 || load(reader, about_path, &about);
    struct buffer about_text = reader->text;
    reader->text = (struct buffer){0};
    const char *name = json_text(about.items, "full_id");
    struct place place = {.benchmark = name ? name : from_path, .side = run->baseline};
    ok =
        ok && load(reader, path, &sample) &&
        (is_criterion_sample(sample.items) ||
         reader_error_at(reader, 0, "these are not Criterion's samples")) &&
        read_criterion_batches(reader, sample.items, place, json_member(about.items, "throughput"));
    reader->name = root;
    buffer_free(&about_text);
    vector_free(&about);
    vector_free(&sample);
    free(about_path);
    free(path);
    free(from_path);
    return ok;
}

bool read_criterion_folder(struct reader *reader) {
    run_list runs = {0}, kept = {0};
    char *root = xstrdup(reader->name);
    bool ok =
        find_runs(reader, root, &runs) &&
        (runs.count ||
         reader_error_at(
             reader, 0,
             "a folder with no sample.json below it; give files, or Criterion's target/criterion"));
    vector_each(run, &runs)
        if (!is_spare(&runs, run)) vector_push(&kept, *run);
    sort_items(kept.items, kept.count, sizeof *kept.items, by_age);
    vector_each(run, &kept) ok = ok && read_run(reader, run);
    vector_each(run, &runs) free(run->folder);
    vector_free(&runs);
    vector_free(&kept);
    free(root);
    return ok;
}
