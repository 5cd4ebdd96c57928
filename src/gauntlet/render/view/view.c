#include "render/view/view.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

struct figure format_ratio(double ratio) {
    struct figure figure = {""};
    if (isnan(ratio)) return figure;
    if (ratio < 0.01 || ratio >= 1e5)
        snprintf(figure.text, sizeof figure.text, "%.2g", ratio);
    else
        snprintf(figure.text, sizeof figure.text, "%.*f",
                 (ratio < 9.9995) + (ratio < 99.995) + (ratio < 999.95), ratio);
    return figure;
}

struct range range_of(const struct series *series) {
    struct range range = {NAN, NAN};
    vector_each(sample, &series->samples)
        range = (struct range){fmin(range.low, sample->value), fmax(range.high, sample->value)};
    return range;
}

enum tone verdict_tone(enum verdict verdict) {
    static const enum tone tones[] = {[VERDICT_UNCLEAR] = TONE_DOUBT,
                                      [VERDICT_SAME] = TONE_QUIET,
                                      [VERDICT_BETTER] = TONE_GOOD,
                                      [VERDICT_WORSE] = TONE_BAD};
    return tones[verdict];
}

const char *gate_title(enum gate_outcome outcome) {
    return outcome == GATE_PASSED      ? "Gate passed"
           : outcome == GATE_UNDECIDED ? "Gate undecided"
                                       : "Gate failed";
}

enum tone gate_tone(enum gate_outcome outcome) {
    return outcome == GATE_PASSED ? TONE_GOOD : outcome == GATE_UNDECIDED ? TONE_DOUBT : TONE_BAD;
}

struct table contrast_table(const struct judgement *judgement) {
    struct table table = {.title = xstrdup("The environments differ")};
    table_column(&table, "", COLUMN_TEXT);
    table_column(&table, "in", COLUMN_TEXT);
    table_column(&table, "value", COLUMN_TEXT);
    vector_each(contrast, &judgement->contrasts) {
        vector_each(side, &contrast->sides) {
            table_text(&table, contrast->key);
            table_text(&table, side->holders);
            table_text(&table, side->value);
        }
    }
    return table;
}

struct table settings_table(const struct result *result) {
    static const struct {
        const char *key, *title;
    } columns[] = {{DETAIL_ALLOCATOR, "allocator"},
                   {DETAIL_VERSION, "version"},
                   {"environment", "settings"},
                   {"commit", "commit"},
                   {"server", "server"},
                   {DETAIL_COMMAND, "command"},
                   {DETAIL_FILE, "file"}};
    struct table table = {.title = xstrdup("Variants")};
    table_column(&table, "variant", COLUMN_TEXT);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&table, columns[i].title, COLUMN_TEXT);
    for (size_t id = 0; id < result->details.count; id++) {
        if (facts_count(&result->details.items[id]) == 0) continue;
        table_text(&table, index_key(&result->variants, id));
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            table_text(&table, facts_get(&result->details.items[id], columns[i].key));
    }
    table_drop_empty_columns(&table);
    return table;
}

struct facts shared_environment(const struct result *result) {
    struct facts shared = {0};
    const struct facts *first = &result->sources.items[0].environment;
    for (size_t i = 0; i < facts_count(first); i++) {
        bool agreed = true;
        vector_each(source, &result->sources)
            agreed = agreed && text_equal(facts_get(&source->environment, facts_key(first, i)),
                                          facts_value(first, i));
        if (agreed) facts_set(&shared, facts_key(first, i), facts_value(first, i));
    }
    return shared;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

char *headline(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    size_t benchmarks = index_count(&result->benchmarks), fewest = SIZE_MAX, most = 0;
    if (!benchmarks) return xstrdup("No race was run");
    bool rounds = true, turns = false;
    vector_each(each, &result->series) {
        const struct series *series = *each;
        size_t count = series->samples.count;
        if (!count || series->metric_id != judgement->leading_metric[series->benchmark_id])
            continue;
        turns |= series->turns;
        if (count < fewest) fewest = count;
        if (count > most) most = count;
        rounds = rounds && series->samples.items[0].round != NO_ROUND;
    }
    vector_each(comparison, &judgement->comparisons) rounds = rounds && comparison->paired;
    struct buffer text = {0};
    if (benchmarks == 1)
        buffer_printf(&text, "%s: ", index_key(&result->benchmarks, 0));
    else
        buffer_printf(&text, "%zu benchmarks, ", benchmarks);
    size_t variants = index_count(&result->variants);
    buffer_printf(&text, "%zu variant%s", variants, plural(variants));
    if (most == 0) return buffer_take(&text);
    buffer_printf(&text, ", %zu", fewest);
    if (most != fewest) buffer_printf(&text, " to %zu", most);
    buffer_printf(&text, rounds ? " round%s" : " sample%s each", plural(most));
    if (turns) buffer_puts(&text, " in turns");
    return buffer_take(&text);
}

const char *remark_title(enum remark_kind kind) {
    static const char *const titles[] = {"Failed", "Warning", "Note"};
    return titles[kind];
}

// What follows the first line of `text` is quoted, before any `quoted`.
static void add_remark(remark_list *remarks, enum remark_kind kind, const char *code,
                       const char *text, const char *quoted) {
    size_t line = strcspn(text, "\n");
    struct buffer rest = {0};
    if (text[line]) buffer_printf(&rest, "%s\n", text + line + 1);
    if (quoted) buffer_puts(&rest, quoted);
    while (rest.length && strchr("\r\n", rest.data[rest.length - 1]))
        buffer_truncate(&rest, rest.length - 1);
    vector_push(remarks, (struct remark){kind, code, xstrndup(text, line),
                                         rest.length ? buffer_take(&rest) : NULL});
    buffer_free(&rest);
}

static const char *failure_phrase(const struct failure *failure) {
    static const char *const phrases[] = {
        [FAILURE_EXIT] = "exited with an error",
        [FAILURE_SIGNAL] = "was killed by a signal",
        [FAILURE_TIMEOUT] = "timed out",
        [FAILURE_OOM] = "ran out of memory and was killed",
        [FAILURE_OUTPUT] = "gave the wrong output",
        [FAILURE_UNVERIFIED] = "could not be verified",
    };
    return failure->detail ? failure->detail : phrases[failure->reason];
}

// One remark for all the failures of a variant on a benchmark that have the same reason.
static void add_failures(remark_list *remarks, const struct result *result) {
    struct index groups = {0};
    size_t *group_of = xcalloc(result->failures.count, sizeof *group_of);
    size_t *sizes = xcalloc(result->failures.count, sizeof *sizes);
    for (size_t i = 0; i < result->failures.count; i++) {
        const struct failure *failure = &result->failures.items[i];
        uintptr_t key[] = {(uintptr_t)failure->benchmark, (uintptr_t)failure->variant,
                           failure->reason};
        sizes[group_of[i] = index_add_bytes(&groups, key, sizeof key)]++;
    }
    for (size_t i = 0, next = 0; i < result->failures.count; i++) {
        if (group_of[i] != next) continue;
        const struct failure *failure = &result->failures.items[i];
        struct buffer text = {0};
        buffer_printf(&text, "%s on %s", failure->variant, failure->benchmark);
        if (sizes[next] > 1)
            buffer_printf(&text, ", in %zu runs", sizes[next]);
        else if (failure->round != NO_ROUND)
            buffer_printf(&text, ", in round %ld", (long)failure->round + 1);
        buffer_printf(&text, ": %s", failure_phrase(failure));
        add_remark(remarks, REMARK_FAILURE, NULL, text.data, failure->stderr_tail);
        buffer_free(&text);
        next++;
    }
    free(sizes);
    free(group_of);
    index_free(&groups);
}

static bool has_failed(const struct result *result, const struct unmatched *gap) {
    vector_each(failure, &result->failures) {
        if (failure->benchmark == gap->benchmark && failure->variant == gap->missing_from)
            return true;
    }
    return false;
}

// For each variant, the benchmarks that it lacks.
static void add_gaps(remark_list *remarks, const struct judgement *judgement, bool all) {
    enum { MOST_NAMED = 8 };
    const struct result *result = judgement->result;
    size_t variants = index_count(&result->variants);
    struct index *lacking = xcalloc(variants, sizeof *lacking);
    vector_each(gap, &judgement->unmatched) {
        if (!has_failed(result, gap))
            index_add(&lacking[index_find(&result->variants, gap->missing_from)], gap->benchmark);
    }
    for (size_t i = 0; i < variants; i++) {
        size_t count = index_count(&lacking[i]), named = 0;
        if (count == 0) continue;
        struct buffer text = {0};
        buffer_printf(&text, "Missing from %s, and left out of the overall figure: ",
                      index_key(&result->variants, i));
        for (; named < count && (all || named < MOST_NAMED); named++)
            buffer_printf(&text, "%s%s", named ? ", " : "", index_key(&lacking[i], named));
        if (named < count) buffer_printf(&text, " and %zu more (see --all)", count - named);
        buffer_putc(&text, '.');
        vector_push(remarks, (struct remark){REMARK_NOTE, NULL, buffer_take(&text), NULL});
        index_free(&lacking[i]);
    }
    free(lacking);
}

// The baseline's count for each benchmark: the others' differ little.
static void add_allocations(remark_list *remarks, const struct judgement *judgement, bool all) {
    enum { MOST_NAMED = 8 };
    const struct result *result = judgement->result;
    struct buffer text = {0};
    struct index seen = {0}; // pooled files each bring a count
    size_t named = 0;
    vector_each(proof, &result->proofs) {
        if (!proof->benchmark || !proof->variant || !(proof->allocations >= 0)) continue;
        if (!text_equal(proof->variant, judgement->baseline) || (!all && named == MOST_NAMED))
            continue;
        if (index_add(&seen, proof->benchmark) < named) continue;
        bool served = result_find(result, proof->benchmark, proof->variant, "server-peak-rss");
        struct figure count = format_count(proof->allocations);
        if (named++)
            buffer_printf(&text, ", %s%s %s", served ? "the server of " : "", proof->benchmark,
                          count.text);
        else
            buffer_printf(&text, "%s%s made %s allocation%s",
                          served ? "In one whole sample, the server of " : "", proof->benchmark,
                          count.text, proof->allocations == 1 ? "" : "s");
    }
    index_free(&seen);
    buffer_putc(&text, '.');
    // A suite that proves its allocators once has a count that stands for nothing else.
    if (named > 1 || (named == 1 && index_count(&result->benchmarks) == 1))
        vector_push(remarks, (struct remark){REMARK_NOTE, NULL, buffer_take(&text), NULL});
    buffer_free(&text);
}

remark_list remarks_of(const struct judgement *judgement, bool all) {
    remark_list remarks = {0};
    add_failures(&remarks, judgement->result);
    vector_each(warning, &judgement->warnings)
        add_remark(&remarks, REMARK_WARNING, warning->code, warning->text, NULL);
    add_gaps(&remarks, judgement, all);
    add_allocations(&remarks, judgement, all);
    vector_each(note, &judgement->notes) add_remark(&remarks, REMARK_NOTE, NULL, *note, NULL);
    return remarks;
}

void remark_list_free(remark_list *remarks) {
    vector_each(remark, remarks) {
        free(remark->text);
        free(remark->quoted);
    }
    vector_free(remarks);
}
