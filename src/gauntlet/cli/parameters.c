#include "cli/parameters.h"

#include "base/text.h"
#include "cli/planning.h"
#include "process/command.h"

#include <ctype.h>
#include <math.h>

enum { MOST_COMBINATIONS = 1000, MOST_DIGITS = 15 };

static bool too_many(struct error *error) {
    return error_set(error, "a sweep may have at most %d combinations of values; take fewer",
                     MOST_COMBINATIONS);
}

// As in hyperfine, a backslash keeps a comma or another backslash.
static void split_list(const char *list, string_list *values) {
    struct buffer value = {0};
    for (const char *at = list;; at++) {
        if (*at == '\\' && (at[1] == ',' || at[1] == '\\'))
            buffer_putc(&value, *++at);
        else if (*at && *at != ',')
            buffer_putc(&value, *at);
        else
            vector_push(values, buffer_take(&value));
        if (!*at) return;
    }
}

// Raises *decimals to the number's own.
static bool parse_decimal(const char *text, double *number, int *decimals, struct error *error) {
    static const char digits[] = "0123456789";
    const char *whole = text + (*text == '-'), *point = whole + strspn(whole, digits);
    size_t own = *point == '.' ? strspn(point + 1, digits) : 0;
    size_t count = (size_t)(point - whole) + own;
    if (count == 0 || count > MOST_DIGITS || point[own + (*point == '.')])
        return error_set(error, "\"%s\" is not a number such as 8 or 0.25, of at most %d digits",
                         text, MOST_DIGITS);
    *number = strtod(text, NULL);
    if ((int)own > *decimals) *decimals = (int)own;
    return true;
}

// Counts in units of the last decimal, so that 0.1 to 0.3 by 0.1 reaches its end.
static bool scan(const char *from, const char *to, const char *by, string_list *values,
                 struct error *error) {
    double first, last, step = 1;
    int decimals = 0;
    if (!parse_decimal(from, &first, &decimals, error) ||
        !parse_decimal(to, &last, &decimals, error))
        return false;
    if (decimals && !by)
        return error_set(error, "a range with decimals needs its step; add one such as -D 0.1");
    if (by && !parse_decimal(by, &step, &decimals, error)) return false;
    if (step <= 0) return error_set(error, "the step, %s, must be above 0", by);
    if (first > last)
        return error_set(error, "%s is above %s; give the least value first", from, to);
    double scale = pow(10, decimals);
    double count = floor((round(last * scale) - round(first * scale)) / round(step * scale)) + 1;
    if (count > MOST_COMBINATIONS) return too_many(error);
    for (int i = 0; i < (int)count; i++) {
        double units = round(first * scale) + i * round(step * scale);
        vector_push(values, xformat("%.*f", decimals, units / scale));
    }
    return true;
}

static bool is_command(enum option_id id) {
    return id == OPTION_SETUP || id == OPTION_PREPARE || id == OPTION_CONCLUDE ||
           id == OPTION_CLEANUP || id == OPTION_SERVER || id == OPTION_READY || id == OPTION_LOAD;
}

static bool takes_values(enum option_id id) {
    static const enum option_id texts[] = {
        OPTION_COMMAND_NAME, OPTION_ENV,        OPTION_BENCHMARK,  OPTION_TIMEOUT,
        OPTION_PIN,          OPTION_INPUT,      OPTION_METRIC,     OPTION_RATE,
        OPTION_EXPECT,       OPTION_READY_PORT, OPTION_READY_LINE, OPTION_PIN_SERVER};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] == id) return true;
    return is_command(id);
}

static bool mentions(const char *text, const struct facts *combination) {
    char *filled = fill_parameters(text, combination, false);
    bool changed = !text_equal(filled, text);
    free(filled);
    return changed;
}

bool option_is_swept(const struct arguments *arguments, enum option_id id,
                     const struct facts *combination) {
    vector_each(option, &arguments->options) {
        if (option->id == id && mentions(option->value, combination)) return true;
    }
    return false;
}

// A parameter that changes no run is a slip, and its values would be reported as if it had.
static bool check_used(const struct arguments *arguments, const char *name, struct error *error) {
    struct facts alone = {0};
    facts_set(&alone, name, "");
    bool used = false, misplaced = false;
    vector_each(operand, &arguments->operands) used |= mentions(*operand, &alone);
    vector_each(option, &arguments->options) {
        enum option_id id = option->id;
        if (id == OPTION_PARAMETER_LIST || id == OPTION_COMMAND_NAME || id == OPTION_BENCHMARK ||
            misplaced || !mentions(option->value, &alone))
            continue;
        used = true;
        misplaced = !takes_values(id);
        if (misplaced)
            error_format(error, "--%s is the same for the whole race, so it cannot hold {%s}",
                         option_specs[id].name, name);
    }
    facts_free(&alone);
    return !misplaced &&
           (used ||
            error_set(error, "no command or setting holds {%s}; put it where its values go", name));
}

static bool check_name(const char *name, const struct facts *earlier, struct error *error) {
    bool plain = isalpha((unsigned char)*name) || *name == '_';
    for (const char *at = name; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("_-", *at);
    if (!plain)
        return error_set(error, "\"%s\" is no name; write one such as threads, before the values",
                         name);
    if (text_equal(name, "dir") || text_equal(name, "ready") || facts_get(earlier, name))
        return error_set(error, "{%s} has a meaning already; choose another name", name);
    return true;
}

static bool multiply(combination_list *combinations, const char *name, const string_list *values,
                     struct error *error) {
    if (combinations->count * values->count > MOST_COMBINATIONS) return too_many(error);
    for (size_t i = 0; i < values->count; i++)
        for (size_t j = 0; j < i; j++)
            if (text_equal(values->items[i], values->items[j]))
                return error_set(error, "\"%s\" is given twice; give each value once",
                                 values->items[i]);
    combination_list product = {0};
    vector_each(earlier, combinations) {
        vector_each(value, values) {
            struct facts combination = {0};
            facts_fill(&combination, earlier);
            facts_set(&combination, name, *value);
            vector_push(&product, combination);
        }
    }
    combination_list_free(combinations);
    *combinations = product;
    return true;
}

// The -D that follows this -P before the next one; or, if there is just one -D, that.
static const char *step_for(const struct arguments *arguments, const struct given_option *after) {
    const struct given_option *end = arguments->options.items + arguments->options.count;
    for (; after < end && after->id != OPTION_PARAMETER_SCAN; after++)
        if (after->id == OPTION_PARAMETER_STEP) return after->value;
    size_t steps = 0;
    vector_each(option, &arguments->options) steps += option->id == OPTION_PARAMETER_STEP;
    return steps == 1 ? option_value(arguments, OPTION_PARAMETER_STEP) : NULL;
}

bool read_combinations(const struct arguments *arguments, combination_list *combinations,
                       struct error *error) {
    if (option_value(arguments, OPTION_PARAMETER_STEP) &&
        !option_value(arguments, OPTION_PARAMETER_SCAN))
        return error_set(error, "-D is the step of a range; add -P NAME MIN MAX");
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *words = &arguments->options.items[i];
        bool is_scan = words->id == OPTION_PARAMETER_SCAN;
        if (!is_scan && words->id != OPTION_PARAMETER_LIST) continue;
        i += is_scan ? 2 : 1;
        if (!combinations->count) vector_push(combinations, (struct facts){0});
        string_list values = {0};
        if (!is_scan) split_list(words[1].value, &values);
        bool read = check_name(words->value, combinations->items, error) &&
                    (!is_scan || scan(words[1].value, words[2].value,
                                      step_for(arguments, words + 3), &values, error)) &&
                    check_used(arguments, words->value, error) &&
                    multiply(combinations, words->value, &values, error);
        string_list_free(&values);
        if (!read) return option_blame(words->id, error);
    }
    return true;
}

void combination_list_free(combination_list *combinations) {
    vector_each(combination, combinations) facts_free(combination);
    vector_free(combinations);
}

struct filled_arguments fill_arguments(const struct arguments *arguments,
                                       const struct facts *combination) {
    struct filled_arguments filled = {
        .arguments = {.argv = arguments->argv, .after_dashes = arguments->after_dashes}};
    vector_each(option, &arguments->options) {
        vector_push(&filled.texts,
                    fill_parameters(option->value, combination, is_command(option->id)));
        vector_push(&filled.arguments.options,
                    (struct given_option){option->id, *vector_last(&filled.texts)});
    }
    bool are_commands = operands_are_commands(arguments);
    vector_each(operand, &arguments->operands) {
        vector_push(&filled.texts, fill_parameters(*operand, combination, are_commands));
        vector_push(&filled.arguments.operands, *vector_last(&filled.texts));
    }
    return filled;
}

void filled_arguments_free(struct filled_arguments *filled) {
    arguments_free(&filled->arguments);
    string_list_free(&filled->texts);
}
