#include "suite/select.h"

#include "base/text.h"
#include "process/patterns.h"

#include <unistd.h>

enum match { MATCH_NONE, MATCH_PART, MATCH_WHOLE };

static enum match match_text(const regex_t *pattern, const char *text) {
    regmatch_t found;
    if (!text || regexec(pattern, text, 1, &found, 0) != 0) return MATCH_NONE;
    return found.rm_so == 0 && !text[found.rm_eo] ? MATCH_WHOLE : MATCH_PART;
}

// The exact name matches too, even if it holds characters that are special in a pattern.
static enum match match_benchmark(const regex_t *pattern, const char *only,
                                  const struct suite_benchmark *benchmark) {
    if (text_equal(only, benchmark->plan.name)) return MATCH_WHOLE;
    enum match name = match_text(pattern, benchmark->plan.name);
    enum match alias = match_text(pattern, benchmark->alias);
    return name > alias ? name : alias;
}

// Fills `wanted`, which has a place for each benchmark.
static bool choose_matching(const struct suite *suite, enum suite_mode mode, const char *only,
                            bool *wanted, size_t *beyond, struct error *error) {
    regex_t pattern;
    if (!pattern_compile(&pattern, only, error)) return false;
    size_t chosen = 0;
    for (enum match reach = MATCH_WHOLE; !chosen && reach > MATCH_NONE; reach--) {
        *beyond = 0;
        for (size_t i = 0; i < suite->benchmarks.count; i++) {
            enum match match = match_benchmark(&pattern, only, &suite->benchmarks.items[i]);
            wanted[i] = match >= (suite->benchmarks.items[i].mode <= mode ? MATCH_PART : reach);
            chosen += wanted[i];
            *beyond += match != MATCH_NONE && !wanted[i];
        }
    }
    regfree(&pattern);
    return chosen ||
           error_set(error, "--only `%s` matches no benchmark; --full --list shows them all", only);
}

static bool choose_in_mode(const struct suite *suite, enum suite_mode mode, bool *wanted,
                           struct error *error) {
    size_t chosen = 0;
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        chosen += wanted[i] = suite->benchmarks.items[i].mode <= mode;
    return chosen || error_set(error, "no benchmark runs in the mode \"%s\"; try --full or --only",
                               mode_names[mode]);
}

static bool is_control(const struct suite *suite, const char *name) {
    vector_each(control, &suite->criteria.controls)
        if (text_equal(*control, name)) return true;
    return false;
}

bool suite_select(struct suite *suite, enum suite_mode mode, const char *only, size_t *beyond,
                  struct error *error) {
    bool *wanted = xcalloc(suite->benchmarks.count, sizeof *wanted);
    *beyond = 0;
    bool chosen = only ? choose_matching(suite, mode, only, wanted, beyond, error)
                       : choose_in_mode(suite, mode, wanted, error);
    size_t kept = 0;
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        struct suite_benchmark *benchmark = &suite->benchmarks.items[i];
        if (wanted[i] || is_control(suite, benchmark->plan.name))
            suite->benchmarks.items[kept++] = *benchmark;
        else
            suite_benchmark_free(benchmark);
    }
    suite->benchmarks.count = kept;
    free(wanted);
    return chosen;
}

static void find_missing(const struct facts *packages, struct facts *missing) {
    for (size_t i = 0; i < facts_count(packages); i++) {
        char *path = program_find(facts_key(packages, i), NULL);
        if (!path || access(path, F_OK) != 0)
            facts_set(missing, facts_key(packages, i), facts_value(packages, i));
        free(path);
    }
}

bool suite_check_programs(const struct suite *suite, struct error *error) {
    struct facts missing = {0};
    vector_each(benchmark, &suite->benchmarks) {
        find_missing(&benchmark->server_packages, &missing);
        find_missing(&benchmark->packages, &missing);
    }
    size_t count = facts_count(&missing);
    struct buffer programs = {0}, packages = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&programs, "%s%s", i ? ", " : "", facts_key(&missing, i));
        buffer_putc(&packages, ' ');
        text_append_shell_word(&packages, facts_value(&missing, i));
    }
    if (count)
        error_format(error,
                     "the suite needs %s, which %s not installed; run `sudo apt install%s`, or "
                     "choose other benchmarks with --only",
                     buffer_text(&programs), count == 1 ? "is" : "are", buffer_text(&packages));
    buffer_free(&programs);
    buffer_free(&packages);
    facts_free(&missing);
    return count == 0;
}
