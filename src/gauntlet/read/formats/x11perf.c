// What x11perf prints. A `reps` line is a sample, and the `trep` line after them is their total.
// Several runs in one file are variants, named by the headings above them.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/x11.h"
#include "read/scan/heading.h"

#include <math.h>

// "PREFIX 3000 reps @ 2.0308 msec (492.0/sec): LABEL". People add the prefix, as in "before:".
struct rate_line {
    size_t prefix_length;
    bool total;
    double rate;
    const char *label;
};

enum line_kind { OTHER_LINE, RATE_LINE, BROKEN_LINE };

static enum line_kind parse_line(const char *text, struct rate_line *line) {
    const char *word = strstr(text, "reps");
    if (!word || !after_phrase(word, "reps @")) word = strstr(text, "trep");
    const char *at = word ? after_phrase(word + 4, "@") : NULL;
    if (!at) return OTHER_LINE;
    const char *count = word;
    while (count > text && is_blank(count[-1])) count--;
    if (count == text || !is_digit(count[-1])) return OTHER_LINE;
    while (count > text && is_digit(count[-1])) count--;

    struct number number;
    if (!(at = number_scan(at, &number)) || !(at = after_phrase(at, "msec")) ||
        !(at = after_phrase(at, "(")) || !(at = number_scan(at, &number)) ||
        !(at = after_phrase(at, "/sec)")) || number.value < 0)
        return count == skip_blanks(text) ? BROKEN_LINE : OTHER_LINE;
    *line =
        (struct rate_line){(size_t)(count - text), *word == 't', number.value, at + (*at == ':')};
    return RATE_LINE;
}

// The lines of one test.
struct block {
    size_t test, section, line;
    size_t first, count; // in `rates`
    double total;
    bool closed;
};

// The blocks between two headings or banners, with no test twice. Each lies in one run.
struct section {
    char *heading; // or NULL
    bool is_side;
    size_t host, run;
};

struct test {
    size_t section;  // the last that had it, plus one
    size_t next_run; // the first run that is still free for it
};

struct log {
    struct reader *reader;
    VECTOR(double) rates;
    VECTOR(struct block) blocks;
    VECTOR(struct section) sections;
    struct index hosts, labels; // a label's key is "HOST\nLABEL"
    VECTOR(struct test) tests;  // in the order of `labels`
    size_t host, unnamed;
    unsigned depth;
    struct x11_row latest;
    bool in_banner, section_ended;
    enum heading heading_kind;
    struct buffer heading, label, key, scratch;
};

static void read_other_line(struct log *log, const char *text) {
    const char *host = after_phrase(text, "from "), *server = strstr(text, " server version ");
    if (after_phrase(text, "x11perf - X11 performance program")) {
        log->in_banner = log->section_ended = true;
    } else if (log->in_banner && host) {
        log->host = index_add(&log->hosts, host);
        reader_fact(log->reader, FACT_HOST, host);
    } else if (log->in_banner && server) {
        const char *end = strstr(server, " on ");
        size_t length = end ? (size_t)(end - text) : strlen(text);
        reader_fact(log->reader, "x-server", squeeze(&log->scratch, text, length));
    } else {
        enum heading kind = heading_parse(text, &log->scratch);
        if (kind == NOT_A_HEADING || kind < log->heading_kind) return;
        squeeze(&log->heading, log->scratch.data, log->scratch.length);
        log->heading_kind = kind;
        log->section_ended = true;
    }
}

static void begin_section(struct log *log) {
    struct section section = {.is_side = log->heading_kind == HEADING_SIDE, .host = log->host};
    if (log->heading_kind != NOT_A_HEADING) section.heading = xstrdup(log->heading.data);
    vector_push(&log->sections, section);
    log->heading_kind = NOT_A_HEADING;
    log->section_ended = log->in_banner = false;
    log->unnamed = 0;
}

static size_t find_test(struct log *log, const char *label) {
    buffer_truncate(&log->key, 0);
    buffer_puts(&log->key, index_key(&log->hosts, log->host));
    buffer_putc(&log->key, '\n');
    buffer_puts(&log->key, *label ? label : "unnamed test");
    if (!*label && log->unnamed > 1) buffer_printf(&log->key, " %zu", log->unnamed);
    size_t test = index_add(&log->labels, log->key.data);
    if (test == log->tests.count) vector_push(&log->tests, (struct test){0});
    return test;
}

static struct block *block_for(struct log *log, const char *label) {
    struct block *last = log->blocks.count ? vector_last(&log->blocks) : NULL;
    if (!last || log->section_ended)
        begin_section(log);
    else if (!last->closed && last->test == find_test(log, label))
        return last;
    if (!*label) log->unnamed++;
    size_t test = find_test(log, label);
    if (log->tests.items[test].section == log->sections.count) begin_section(log);
    log->tests.items[test].section = log->sections.count;
    vector_push(&log->blocks, (struct block){.test = test,
                                             .section = log->sections.count - 1,
                                             .line = log->reader->lines.number,
                                             .first = log->rates.count,
                                             .total = NAN});
    return vector_last(&log->blocks);
}

static void read_prefix(struct log *log, const char *text, size_t length) {
    squeeze(&log->label, text, length);
    if (!log->label.length || heading_parse(log->label.data, &log->scratch) == NOT_A_HEADING)
        return;
    if (log->sections.count && text_equal(vector_last(&log->sections)->heading, log->scratch.data))
        return;
    read_other_line(log, log->label.data);
}

static bool read_line(struct log *log) {
    const struct lines *lines = &log->reader->lines;
    struct rate_line line;
    enum line_kind kind = parse_line(lines->text, &line);
    if (kind == BROKEN_LINE)
        return reader_error(log->reader, "expected \"COUNT reps @ TIME msec (RATE/sec): TEST\"; if "
                                         "the line was wrapped, join it");
    if (kind == OTHER_LINE) {
        read_other_line(log, lines->text);
        return x11_check_wrapping(log->reader, &log->latest);
    }
    log->latest = x11_row_of(lines, line.label, strlen(lines->text));
    read_prefix(log, lines->text, line.prefix_length);
    if (lines->depth != log->depth) log->section_ended = true;
    log->depth = lines->depth;
    struct block *block = block_for(log, squeeze(&log->label, line.label, strlen(line.label)));
    if (line.total) {
        block->total = line.rate;
        block->closed = true;
    } else {
        vector_push(&log->rates, line.rate);
        block->count++;
    }
    return true;
}

// A section continues the run that has its heading, or else its host's latest. It starts another
// if it repeats one of that run's tests. Returns each run's heading, or NULL for one without.
static string_list assign_runs(struct log *log) {
    string_list headings = {0};
    struct index known = {0};
    VECTOR(size_t) known_runs = {0};
    size_t *latest = xcalloc(index_count(&log->hosts), sizeof *latest);
    const struct block *blocks = log->blocks.items;
    size_t first = 0, end = 0;
    for (size_t i = 0; i < log->sections.count; i++) {
        struct section *section = &log->sections.items[i];
        size_t named = section->heading ? index_find(&known, section->heading) : NOT_FOUND;
        size_t run = named < known_runs.count ? known_runs.items[named]
                     : section->is_side       ? headings.count
                                              : latest[section->host];
        for (; end < log->blocks.count && blocks[end].section == i; end++) {
            size_t next = log->tests.items[blocks[end].test].next_run;
            if (next > run) run = section->heading ? headings.count : next;
        }
        for (; first < end; first++) log->tests.items[blocks[first].test].next_run = run + 1;
        section->run = latest[section->host] = run;
        if (run < headings.count) continue;
        vector_push(&headings, section->heading ? xstrdup(section->heading) : NULL);
        if (!section->heading) continue;
        named = index_add(&known, section->heading);
        if (named < known_runs.count)
            known_runs.items[named] = run;
        else
            vector_push(&known_runs, run);
    }
    free(latest);
    index_free(&known);
    vector_free(&known_runs);
    return headings;
}

// Headings name the runs only if each has one: a lone line of prose is no name.
static const char **name_runs(const string_list *headings, struct taken_names *taken) {
    const char **names = xcalloc(headings->count, sizeof *names);
    bool all_headed = true;
    vector_each(heading, headings) all_headed = all_headed && *heading;
    for (size_t i = 0; i < headings->count; i++) {
        char *numbered = xformat("run %zu", i + 1);
        names[i] = name_uniquely(taken, headings->count == 1 ? UNNAMED_VARIANT
                                        : all_headed         ? headings->items[i]
                                                             : numbered);
        free(numbered);
    }
    return names;
}

static bool add_block(struct log *log, const struct block *block, const char *const *names) {
    const struct section *section = &log->sections.items[block->section];
    struct place place = X11_PLACE;
    place.host = index_key(&log->hosts, section->host);
    place.benchmark = index_key(&log->labels, block->test) + strlen(place.host) + 1;
    place.variant = names[section->run];
    log->reader->lines.number = block->line;
    // With its samples cut away, the total is all that is known of a test.
    const double *rates = block->count ? log->rates.items + block->first : &block->total;
    for (size_t i = 0; i == 0 || i < block->count; i++) {
        struct series *series = reader_add(log->reader, &place, rates[i], x11_rate_step(rates[i]));
        if (!series) return false;
        series->total = block->total;
        series->one_process = block->count > 1;
        series->summary_only = block->count == 0;
    }
    return true;
}

static void log_free(struct log *log) {
    vector_each(section, &log->sections) free(section->heading);
    vector_free(&log->sections);
    vector_free(&log->rates);
    vector_free(&log->blocks);
    vector_free(&log->tests);
    index_free(&log->hosts);
    index_free(&log->labels);
    buffer_free(&log->heading);
    buffer_free(&log->label);
    buffer_free(&log->key);
    buffer_free(&log->scratch);
}

static bool read_log(struct reader *reader) {
    struct log log = {.reader = reader};
    index_add(&log.hosts, "");
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&log);
    string_list headings = assign_runs(&log);
    struct taken_names taken = {0};
    const char **names = name_runs(&headings, &taken);
    vector_each(block, &log.blocks) ok = ok && add_block(&log, block, names);
    free(names);
    taken_names_free(&taken);
    string_list_free(&headings);
    log_free(&log);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct rate_line line;
    enum line_kind kind = parse_line(lines->text, &line);
    if (kind == RATE_LINE) return CLAIM_SURE;
    return kind == BROKEN_LINE || after_phrase(lines->text, "x11perf - X11 performance program")
               ? CLAIM_WEAK
               : CLAIM_NONE;
}

const struct format x11perf_format = {"x11perf's output", claim, read_log};
