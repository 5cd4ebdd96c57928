// hyperfine's JSON: `times` in 1.x, `measurements` in 2.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/hyperfine.h"
#include "read/scan/json.h"

struct export {
    struct reader *reader;
    struct place place;
    struct taken_names commands;
    // Of memory_usage_byte, over the whole file.
    size_t peaks;
    double last_peak;
    bool peak_fell;
};

static struct series *add(struct export *export, const char *metric, const char *unit,
                          double value) {
    if (!hyperfine_set_metric(export->reader, &export->place, metric, unit)) return NULL;
    return reader_add(export->reader, &export->place, value, 0);
}

// A null status means that a signal ended the run.
static bool has_failed(const struct json *status) {
    return status && !(status->kind == IS_NUMBER && status->number == 0);
}

static bool add_failure(struct export *export, const struct json *status) {
    bool exited = status->kind != IS_NULL;
    if (exited && !json_require(export->reader, status, IS_NUMBER, "an exit code")) return false;
    char *detail =
        exited ? xformat("exited with status %g", status->number) : xstrdup("killed by a signal");
    reader_add_failure(export->reader, &export->place, exited ? FAILURE_EXIT : FAILURE_SIGNAL,
                       detail);
    free(detail);
    return true;
}

// The values of the runs that did not fail.
static bool read_runs(struct export *export, const struct json *values, const struct json *statuses,
                      const char *metric, const char *unit) {
    if (values && statuses && json_count(values) != json_count(statuses))
        return reader_error_at(export->reader, values->line, "%zu runs but %zu exit codes",
                               json_count(values), json_count(statuses));
    const struct json *status = statuses ? statuses + 1 : NULL;
    json_each_item(value, values) {
        bool counts = !has_failed(status) && value->kind != IS_NULL;
        if (status) status = json_after(status);
        if (counts && (!json_require(export->reader, value, IS_NUMBER, "a run's value") ||
                       !add(export, metric, unit, value->number)))
            return false;
    }
    return true;
}

static bool read_mean(struct export *export, const struct json *object, const char *key,
                      const char *metric, const char *unit) {
    const struct json *mean, *stddev = json_member(object, "stddev");
    if (!json_optional(export->reader, object, key, IS_NUMBER, &mean)) return false;
    if (!mean) return true;
    struct series *series = add(export, metric, unit, mean->number);
    if (!series) return false;
    series->summary_only = true;
    if (text_equal(key, "mean") && json_is(stddev, IS_NUMBER))
        series->stddev = unit_apply(export->place.unit, stddev->number);
    return true;
}

static void watch_peaks(struct export *export, const struct json *peaks) {
    json_each_item(peak, peaks) {
        if (peak->kind != IS_NUMBER) continue;
        if (export->peaks++ && peak->number < export->last_peak) export->peak_fell = true;
        export->last_peak = peak->number;
    }
}

static bool read_version_1(struct export *export, const struct json *entry) {
    struct reader *reader = export->reader;
    const struct json *times, *statuses, *peaks;
    if (!json_optional(reader, entry, "times", IS_ARRAY, &times) ||
        !json_optional(reader, entry, "exit_codes", IS_ARRAY, &statuses) ||
        !json_optional(reader, entry, "memory_usage_byte", IS_ARRAY, &peaks))
        return false;
    if (!times && !json_member(entry, "mean"))
        return reader_error_at(reader, entry->line, "this command has no times and no mean");
    bool any_failed = false;
    json_each_item(status, statuses) {
        if (!has_failed(status)) continue;
        if (!add_failure(export, status)) return false;
        any_failed = true;
    }
    watch_peaks(export, peaks);
    if (!read_runs(export, times, statuses, "wall", "s") ||
        !read_runs(export, peaks, statuses, "peak-rss", "B"))
        return false;
    // The means include any failed runs.
    return any_failed || ((times || read_mean(export, entry, "mean", "wall", "s")) &&
                          read_mean(export, entry, "user", "user", "s") &&
                          read_mean(export, entry, "system", "system", "s"));
}

static const char *unit_of(const struct json *quantity) {
    const char *unit = json_text(quantity, "unit");
    return unit ? unit : "";
}

// A failed run keeps its hardware counts, which have no unit, but is never a time or a peak.
static bool read_measurement(struct export *export, const struct json *run) {
    if (!json_require(export->reader, run, IS_OBJECT, "a measurement")) return false;
    const struct json *status = NULL;
    json_each_member(member, run) {
        if (text_equal(json_key(member), "exit_code")) status = member;
    }
    if (has_failed(status) && !add_failure(export, status)) return false;
    json_each_member(quantity, run) {
        const struct json *value;
        const char *unit = unit_of(quantity);
        if (!json_optional(export->reader, quantity, "value", IS_NUMBER, &value)) return false;
        if (!value || (has_failed(status) && *unit)) continue;
        if (!add(export, hyperfine_metric(json_key(quantity)), unit, value->number)) return false;
    }
    return true;
}

static bool read_version_2(struct export *export, const struct json *entry) {
    const struct json *runs, *summaries = json_member(entry, "summary");
    if (!json_optional(export->reader, entry, "measurements", IS_ARRAY, &runs)) return false;
    json_each_item(run, runs) {
        if (!read_measurement(export, run)) return false;
    }
    if (runs) return true;
    json_each_member(summary, summaries) {
        const char *metric = hyperfine_metric(json_key(summary));
        if (!read_mean(export, summary, "mean", metric, unit_of(summary))) return false;
    }
    return true;
}

static bool read_command(struct export *export, const struct json *entry) {
    struct reader *reader = export->reader;
    const struct json *command, *parameters = json_member(entry, "parameters");
    if (!json_require(reader, entry, IS_OBJECT, "each of hyperfine's results") ||
        !json_required(reader, entry, "command", IS_STRING, &command))
        return false;
    const char *name = json_text(entry, "name");
    export->place.variant = name_uniquely(&export->commands, name ? name : command->text);
    struct facts *details = result_variant(reader->result, export->place.variant);
    facts_set(details, DETAIL_COMMAND, command->text);
    json_each_member(parameter, parameters) {
        const struct json *value = json_member(parameter, "value");
        char *key = xformat("parameter_%s", json_key(parameter));
        char *text = json_show(value ? value : parameter);
        facts_set(details, key, text);
        free(key);
        free(text);
    }
    bool version_2 = json_member(entry, "measurements") || json_member(entry, "summary");
    return version_2 ? read_version_2(export, entry) : read_version_1(export, entry);
}

bool read_hyperfine_json(struct reader *reader, const struct json *root) {
    struct export export = {.reader = reader, .place.benchmark = HYPERFINE_BENCHMARK};
    const struct json *results, *schema = json_member(root, "schema_version");
    if (json_is(schema, IS_NUMBER) && schema->number > 2)
        return reader_error_at(reader, schema->line, "hyperfine's schema %g needs a newer gauntlet",
                               schema->number);
    bool ok = json_required(reader, root, "results", IS_ARRAY, &results);
    json_each_item(entry, results) ok = ok && read_command(&export, entry);
    taken_names_free(&export.commands);

    const struct json *platform = json_member(json_member(root, "metadata"), "platform");
    reader_fact(reader, "os", json_text(platform, "os"));
    reader_fact(reader, "architecture", json_text(platform, "architecture"));
    const char *primary = json_text(root, "primary_metric");
    if (primary && !text_equal(hyperfine_metric(primary), "wall"))
        string_set(&reader->result->criteria.main_metric, hyperfine_metric(primary));
    if (export.peaks > 1 && !export.peak_fell)
        result_warn(reader->result, "cumulative-memory",
                    "Peak memory never falls in %s. hyperfine 1.20 wrote the largest peak of all "
                    "runs so far, earlier commands' included; if it wrote this file, do not "
                    "compare peak-rss.",
                    reader->name);
    return ok;
}
