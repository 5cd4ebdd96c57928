// How the environments of a report's files differ.
#include "base/text.h"
#include "judge/parts.h"

// Facts that change timings, and that hold still between runs on one machine.
static const char *const telling_facts[] = {
    FACT_KERNEL,         FACT_CPU,       FACT_LIBC, FACT_HUGE_PAGES, FACT_GOVERNOR, FACT_CMDLINE,
    FACT_VIRTUALISATION, "architecture", "cpus",
};

// What to call each source: its variant if it has just one, else its file.
static const char **name_sources(const struct result *result) {
    const char **names = xcalloc(result->sources.count, sizeof *names);
    vector_each(series, &result->series) {
        vector_each(sample, &(*series)->samples) {
            const char **name = &names[sample->source];
            const char *file = result->sources.items[sample->source].name;
            *name = !*name || *name == (*series)->variant ? (*series)->variant
                    : file                                ? file
                                                          : "this run";
        }
    }
    return names;
}

static char *list_holders(const struct result *result, const char **names, const char *key,
                          const char *value) {
    enum { MOST_NAMED = 4 };
    struct index seen = {0};
    for (size_t i = 0; i < result->sources.count; i++)
        if (names[i] && text_equal(facts_get(&result->sources.items[i].environment, key), value))
            index_add(&seen, names[i]);
    struct buffer list = {0};
    for (size_t i = 0; i < index_count(&seen) && i < MOST_NAMED; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", index_key(&seen, i));
    if (index_count(&seen) > MOST_NAMED)
        buffer_printf(&list, " and %zu more", index_count(&seen) - MOST_NAMED);
    index_free(&seen);
    return buffer_take(&list);
}

static void contrast_fact(struct judgement *judgement, const char **names, const char *key) {
    enum { MOST_VALUES = 32 };
    const struct result *result = judgement->result;
    struct contrast contrast = {.key = key};
    for (size_t i = 0; i < result->sources.count && contrast.sides.count < MOST_VALUES; i++) {
        const char *value = facts_get(&result->sources.items[i].environment, key);
        bool skip = !value || !names[i];
        vector_each(side, &contrast.sides) skip = skip || text_equal(side->value, value);
        if (!skip) vector_push(&contrast.sides, (struct contrast_side){value, NULL});
    }
    if (contrast.sides.count < 2) {
        vector_free(&contrast.sides);
        return;
    }
    vector_each(side, &contrast.sides)
        side->holders = list_holders(result, names, key, side->value);
    vector_push(&judgement->contrasts, contrast);
}

void find_contrasts(struct judgement *judgement) {
    if (judgement->result->sources.count < 2) return;
    const char **names = name_sources(judgement->result);
    for (size_t i = 0; i < COUNT_OF(telling_facts); i++)
        contrast_fact(judgement, names, telling_facts[i]);
    free(names);
}
