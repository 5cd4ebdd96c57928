#include "render/present.h"

#include "base/file.h"
#include "base/text.h"
#include "render/blame/blame.h"
#include "render/formats/formats.h"
#include "render/growth/growth.h"
#include "render/plots/plots.h"
#include "render/tune/tune.h"

#include <unistd.h>

static const char *const format_names[EXPORT_FORMAT_COUNT] = {
    "json",        "csv",           "markdown",       "html",    "svg",
    "x11perfcomp", "x11perfcomp-r", "x11perfcomp-ro", "lmbench", "folded",
};

// Then nothing else may go there.
static bool takes_stdout(const struct presentation *presentation) {
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++)
        if (text_equal(presentation->exports[i], "-") ||
            text_equal(presentation->exports[i], "/dev/stdout"))
            return true;
    return false;
}

bool present_check(const struct presentation *presentation, struct error *error) {
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++) {
        const char *path = presentation->exports[i];
        if (!path) continue;
        for (size_t j = 0; j < i; j++)
            if (presentation->exports[j] && file_same(path, presentation->exports[j]))
                return error_set(
                    error, "--export-%s and --export-%s both go to %s; give each its own file",
                    format_names[j], format_names[i],
                    text_equal(path, "-") ? "standard output" : path);
        if (file_check_writable(path, error)) continue;
        error_prefix(error, "--export-%s: ", format_names[i]);
        return false;
    }
    return true;
}

static bool render(struct buffer *out, enum export_format format, const struct judgement *judgement,
                   const struct presentation *presentation, struct error *error) {
    switch (format) {
    case EXPORT_JSON:
        render_json(out, judgement);
        return true;
    case EXPORT_CSV:
        render_csv(out, judgement);
        return true;
    case EXPORT_MARKDOWN:
        render_markdown(out, judgement, presentation);
        return true;
    case EXPORT_HTML:
        render_html(out, judgement, presentation);
        return true;
    case EXPORT_X11PERFCOMP:
        return render_x11perfcomp(out, judgement, X11PERFCOMP_RATES, error);
    case EXPORT_X11PERFCOMP_R:
        return render_x11perfcomp(out, judgement, X11PERFCOMP_BOTH, error);
    case EXPORT_X11PERFCOMP_RO:
        return render_x11perfcomp(out, judgement, X11PERFCOMP_RATIOS, error);
    case EXPORT_FOLDED:
        return render_folded(out, judgement->result, error);
    default:
        return render_lmbench(out, judgement, error);
    }
}

// The first plot goes to `path`, and the others beside it unless it is no ordinary file.
static bool export_plots(const char *path, const struct judgement *judgement, bool all,
                         struct error *error) {
    plot_list plots = plots_for_files(judgement, all), own = {0};
    plot_growth(&own, judgement->result);
    plot_search(&own, judgement->result);
    plots_add_file(&plots, &own);
    bool ok = plots.count || error_set(error, "there is nothing to plot");
    int stem = (int)strlen(path) - (text_ends_with(path, ".svg") ? 4 : 0);
    for (size_t i = 0; ok && i < plots.count && (i == 0 || !file_is_stream(path)); i++) {
        const struct plot *plot = &plots.items[i];
        char *name = i ? xformat("%.*s-%s.svg", stem, path, plot->name) : xstrdup(path);
        ok = file_replace(name, plot->svg.data, plot->svg.length, error);
        free(name);
    }
    plot_list_free(&plots);
    return ok;
}

static bool export_one(enum export_format format, const struct judgement *judgement,
                       const struct presentation *presentation, struct error *error) {
    const char *path = presentation->exports[format];
    if (format == EXPORT_SVG) return export_plots(path, judgement, presentation->all, error);
    struct buffer out = {0};
    bool ok = render(&out, format, judgement, presentation, error) &&
              file_replace(path, out.data, out.length, error);
    buffer_free(&out);
    return ok;
}

static bool show(const struct judgement *judgement, const struct presentation *presentation,
                 struct error *error) {
    struct buffer out = {0};
    bool ok = true;
    if (takes_stdout(presentation)) {
        struct style style = style_for(STDERR_FILENO);
        render_cautions(&out, judgement, &style);
        file_write_all(STDERR_FILENO, out.data, out.length);
    } else {
        struct style style = style_for(STDOUT_FILENO);
        render_terminal(&out, judgement, presentation, &style);
        paste_put_terminal(&out, judgement->result, &style);
        ok = file_replace("-", out.data, out.length, error);
    }
    buffer_free(&out);
    return ok;
}

static enum exit_status put_out(const struct judgement *judgement,
                                const struct presentation *presentation) {
    enum exit_status status = judgement->status;
    struct error error;
    // Files go first: a pipe that has closed ends the process, and must not cost the samples.
    for (int to_stdout = 0; to_stdout < 2; to_stdout++) {
        for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++) {
            const char *path = presentation->exports[format];
            if (!path || text_equal(path, "-") != to_stdout) continue;
            if (export_one(format, judgement, presentation, &error)) continue;
            error_prefix(&error, "--export-%s: ", format_names[format]);
            error_print(&error);
            status = STATUS_USAGE;
        }
    }
    if (!show(judgement, presentation, &error)) {
        error_print(&error);
        status = STATUS_USAGE;
    }
    return status;
}

// What a command adds to the report of its race.
struct addition {
    const char *title; // NULL for none
    void (*compose)(const struct page *page);
    char *(*conclude)(const struct judgement *judgement); // it, or what it gives, may be NULL
};

static struct addition addition_to(const struct result *result) {
    if (result->blame.count)
        return (struct addition){"Is it the allocator?", blame_compose, blame_conclusion};
    if (result->growth.count)
        return (struct addition){"Resident memory over time", growth_compose,
                                 result->series.count ? NULL : growth_conclusion};
    if (is_tuning(result)) return (struct addition){"The search", tune_compose, tune_conclusion};
    return (struct addition){0};
}

enum exit_status present(const struct result *result, const struct presentation *presentation) {
    struct judgement *judgement = judge(result);
    struct addition addition = addition_to(result);
    struct page_source source = {judgement, presentation->all, addition.compose};
    struct section section = page_section(addition.title, &source);
    struct presentation whole = *presentation;
    if (addition.title) whole.section = &section;
    char *conclusion = addition.conclude ? addition.conclude(judgement) : NULL;
    if (conclusion) {
        free(judgement->conclusion);
        judgement->conclusion = conclusion;
    }
    enum exit_status status = put_out(judgement, &whole);
    judgement_free(judgement);
    return status;
}
