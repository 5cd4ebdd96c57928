// The process table of lmbench's summary: a row for each run of each variant.
#include "base/text.h"
#include "render/formats/formats.h"

#include <math.h>

static const char *const columns[] = {"null call", "null I/O", "stat",      "open clos", "slct TCP",
                                      "sig inst",  "sig hndl", "fork proc", "exec proc", "sh proc"};

static const char header[] =
    "\n"
    "                 L M B E N C H  3 . 0   S U M M A R Y\n"
    "                 ------------------------------------\n"
    "\n"
    "Processor, Processes - times in microseconds - smaller is better\n"
    "------------------------------------------------------------------------------\n"
    "Host                 OS  Mhz null null      open slct sig  sig  fork exec sh  \n"
    "                             call  I/O stat clos TCP  inst hndl proc proc proc\n"
    "--------- ------------- ---- ---- ---- ---- ---- ---- ---- ---- ---- ---- ----\n";

// Four characters, cut and not rounded: 405.9 is "405.", and 12,900 is "12.K".
static void put_cell(struct buffer *out, double microseconds) {
    // The conversion from seconds must not turn 405 into 404.999.
    double value = microseconds * (1 + 1e-12);
    if (!(value >= 0 && value < 1e9)) {
        buffer_puts(out, "     ");
        return;
    }
    const char *suffix = value >= 1e6 ? "M" : value >= 1e4 ? "K" : "";
    char *digits = xformat("%.12f", value / (value >= 1e6 ? 1e6 : value >= 1e4 ? 1e3 : 1));
    buffer_printf(out, " %.*s%s", *suffix ? 3 : 4, digits, suffix);
    free(digits);
}

// Long names lose their middle, so that "6.1.0-9-amd64" and "6.1.0-12-amd64" stay apart.
static void put_name(struct buffer *out, const char *name, size_t width) {
    char *printable = text_printable(name), *shown = text_shorten(printable, width);
    buffer_puts(out, shown);
    buffer_repeat(out, " ", width - text_width(shown) + 1);
    free(shown);
    free(printable);
}

// `prefix` is what stands before the columns' names: "" or, with several machines, the host's part.
static const struct series *find_column(const struct judgement *judgement, const char *prefix,
                                        size_t variant, size_t column) {
    const struct result *result = judgement->result;
    char *name = xformat("%s%s", prefix, columns[column]);
    size_t benchmark = index_find(&result->benchmarks, name);
    free(name);
    if (benchmark == NOT_FOUND) return NULL;
    const struct series *series =
        result_find_ids(result, benchmark, variant, judgement->leading_metric[benchmark]);
    return series && text_equal(series->unit, "s") ? series : NULL;
}

static void put_machine(struct buffer *out, const struct facts *environment, const char *prefix,
                        const char *variant) {
    const char *host = facts_get(environment, FACT_HOST), *mhz = facts_get(environment, FACT_MHZ);
    char *name = *prefix ? xstrndup(prefix, strlen(prefix) - 1) : xstrdup(host ? host : "host");
    put_name(out, name, 9);
    put_name(out, variant, 13);
    free(name);
    double speed = mhz ? strtod(mhz, NULL) : 0;
    if (speed >= 1 && speed < 9999)
        buffer_printf(out, "%4.0f", speed);
    else
        buffer_puts(out, "  -1"); // lmbench's own mark for a speed that it could not find
}

static void put_rows(struct buffer *out, const struct judgement *judgement, const char *prefix,
                     size_t variant) {
    const struct series *series[COUNT_OF(columns)], *longest = NULL;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        series[i] = find_column(judgement, prefix, variant, i);
        if (series[i] && (!longest || series[i]->samples.count > longest->samples.count))
            longest = series[i];
    }
    for (size_t run = 0; longest && run < longest->samples.count; run++) {
        uint32_t source = longest->samples.items[run].source;
        put_machine(out, &judgement->result->sources.items[source].environment, prefix,
                    longest->variant);
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            bool present = series[i] && run < series[i]->samples.count;
            put_cell(out, present ? series[i]->samples.items[run].value * 1e6 : NAN);
        }
        buffer_putc(out, '\n');
    }
}

static struct index find_prefixes(const struct index *benchmarks) {
    struct index prefixes = {0};
    for (size_t i = 0; i < index_count(benchmarks); i++) {
        const char *name = index_key(benchmarks, i);
        for (size_t column = 0; column < COUNT_OF(columns); column++) {
            if (!text_ends_with(name, columns[column])) continue;
            size_t length = strlen(name) - strlen(columns[column]);
            if (length == 0 || name[length - 1] == '/') index_add_bytes(&prefixes, name, length);
        }
    }
    return prefixes;
}

bool render_lmbench(struct buffer *out, const struct judgement *judgement, struct error *error) {
    buffer_puts(out, header);
    size_t empty = out->length;
    struct index prefixes = find_prefixes(&judgement->result->benchmarks);
    for (size_t i = 0; i < index_count(&prefixes); i++)
        for (size_t variant = 0; variant < index_count(&judgement->result->variants); variant++)
            put_rows(out, judgement, index_key(&prefixes, i), variant);
    index_free(&prefixes);
    return out->length > empty ||
           error_set(error, "lmbench's layout holds the benchmarks of `gauntlet suite process`, "
                            "such as \"null call\", and this result has none of them");
}
