// The file that a run of lmbench leaves, or the output of its single programs. Whatever the summary
// shows gets the summary's name; other figures keep their own.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/lmbench.h"

// By the start of the text before the colon, or of a curve's title. The first match counts.
static const char *const summary_names[][2] = {
    {"Simple syscall", "null call"},
    {"Simple stat", "stat"},
    {"Simple open/close", "open clos"},
    {"Select on 100 tcp fd", "slct TCP"},
    {"Select on 100 fd", "100fd selct"},
    {"Signal handler installation", "sig inst"},
    {"Signal handler overhead", "sig hndl"},
    {"Process fork+exit", "fork proc"},
    {"Process fork+execve", "exec proc"},
    {"Process fork+/bin/sh", "sh proc"},
    {"Protection fault", "Prot Fault"},
    {"Pagefaults on", "Page Fault"},
    {"integer bit", "intgr bit"},
    {"integer add", "intgr add"},
    {"integer mul", "intgr mul"},
    {"integer div", "intgr div"},
    {"integer mod", "intgr mod"},
    {"uint64 add", "int64 add"},
    {"float bogomflops", "float bogo"},
    {"double bogomflops", "double bogo"},
    {"Pipe ", "Pipe"},
    {"AF_UNIX sock stream", "AF UNIX"},
    {"UDP latency using localhost", "UDP"},
    {"TCP latency using localhost", "TCP"},
    {"RPC/udp latency using localhost", "RPC/UDP"},
    {"RPC/tcp latency using localhost", "RPC/TCP"},
    {"TCP/IP connection cost to localhost", "TCP conn"},
    {"UDP latency using", "remote UDP"},
    {"TCP latency using", "remote TCP"},
    {"RPC/udp latency using", "remote RPC/UDP"},
    {"RPC/tcp latency using", "remote RPC/TCP"},
    {"TCP/IP connection cost to", "remote TCP conn"},
    {"Socket bandwidth using localhost", "TCP"},
    {"File /", "File write"},
    {"mappings", "Mmap Latency"},
    {"read bandwidth", "File reread"},
    {"Mmap read bandwidth", "Mmap reread"},
    {"libc bcopy unaligned", "Bcopy (libc)"},
    {"unrolled bcopy unaligned", "Bcopy (hand)"},
    {"Memory read bandwidth", "Mem read"},
    {"Memory write bandwidth", "Mem write"},
};

static const char *summary_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(summary_names); i++)
        if (after_phrase(name, summary_names[i][0])) return summary_names[i][1];
    return NULL;
}

// What the lines of "SIZE VALUE" under a title mean.
enum curve {
    NO_CURVE,
    LAST_POINT, // the largest size is the result
    SWITCHES,   // by the number of processes
    CACHES,     // with a stride of 128: two sizes stand for the caches, the last for memory
    FILES,      // "SIZE COUNT CREATED/s DELETED/s"
};

struct run {
    struct reader *reader;
    struct buffer host, os, name, scratch;
    VECTOR(struct number) reads, writes;
    enum curve curve;
    const char *unit;
    long switch_size;
    bool random_loads, has_point;
    struct number point;
};

static bool add(struct run *run, const char *benchmark, const char *unit, struct number number) {
    struct place place = {.host = buffer_text(&run->host),
                          .benchmark = benchmark,
                          .side = reader_side(run->reader),
                          .variant = buffer_text(&run->os)};
    lmbench_set_unit(&place, unit);
    // lmbench prints zero or less for what it could not measure.
    return number.value <= 0 || reader_add(run->reader, &place, number.value, number.step);
}

// Null I/O is the mean of a read and a write. One without the other keeps its own name.
static bool add_null_io(struct run *run) {
    bool ok = true;
    for (size_t i = 0; ok && (i < run->reads.count || i < run->writes.count); i++) {
        if (i >= run->writes.count) {
            ok = add(run, "Simple read", "us", run->reads.items[i]);
        } else if (i >= run->reads.count) {
            ok = add(run, "Simple write", "us", run->writes.items[i]);
        } else {
            struct number mean = run->reads.items[i];
            mean.value = mean.value / 2 + run->writes.items[i].value / 2;
            ok = add(run, "null I/O", "us", mean);
        }
    }
    run->reads.count = run->writes.count = 0;
    return ok;
}

static bool end_curve(struct run *run) {
    bool had_point = run->has_point;
    run->curve = NO_CURVE;
    run->has_point = false;
    return !had_point || add(run, run->name.data, run->unit, run->point);
}

// "[lmbench3.0 results for Linux HOST RELEASE ...]"
static bool is_banner(const struct lines *lines) {
    return lines->words.count >= 6 && text_starts_with(lines->words.items[0], "[lmbench") &&
           text_equal(lines->words.items[1], "results");
}

static void read_banner(struct run *run, char *const *words) {
    squeeze(&run->host, words[4], strlen(words[4]));
    buffer_truncate(&run->os, 0);
    buffer_printf(&run->os, "%s %.*s", words[3], (int)strcspn(words[5], "]"), words[5]);
    reader_fact(run->reader, FACT_HOST, run->host.data);
    reader_fact(run->reader, FACT_KERNEL, run->os.data);
}

static void read_setting(struct run *run, const char *text) {
    static const char *const keys[][2] = {{"[MHZ:", FACT_MHZ},
                                          {"[OS:", "platform"},
                                          {"[PROCESSORS:", "cpus"},
                                          {"[SYNC_MAX:", "load"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = after_phrase(text, keys[i][0]);
        if (value)
            reader_fact(run->reader, keys[i][1],
                        squeeze(&run->scratch, value, strcspn(value, " \t]")));
    }
}

// "NAME: VALUE UNIT". Returns the unit, or NULL for any other line.
static const char *parse_figure(const struct lines *lines, struct number *number) {
    size_t count = lines->words.count;
    char *const *words = lines->words.items;
    if (count < 3 || !text_ends_with(words[count - 3], ":") ||
        !word_among(words[count - 1], "microseconds nanoseconds MB/sec KB/sec") ||
        !unit_is_known(words[count - 1]))
        return NULL;
    return number_parse(words[count - 2], number) ? words[count - 1] : NULL;
}

static bool read_figure(struct run *run, const char *unit, struct number number) {
    const char *text = run->reader->lines.text;
    const char *name = squeeze(&run->scratch, text, (size_t)(strrchr(text, ':') - text));
    bool is_read = text_equal(name, "Simple read");
    if (is_read || text_equal(name, "Simple write")) {
        if (is_read) vector_push(&run->reads, number);
        if (!is_read) vector_push(&run->writes, number);
        return run->reads.count != run->writes.count || add_null_io(run);
    }
    const char *known = summary_name(name);
    return add(run, known ? known : name, unit, number);
}

static void begin_curve(struct run *run, enum curve curve, const char *name, const char *unit) {
    run->curve = curve;
    run->unit = unit;
    squeeze(&run->name, name, strlen(name));
}

static void read_title(struct run *run, const char *text) {
    text = skip_blanks(text);
    bool quoted = *text == '"';
    const char *title = squeeze(&run->scratch, text + quoted, strlen(text + quoted));
    const char *known = summary_name(title), *size = after_phrase(title, "size=");
    bool is_bandwidth = strstr(title, "bandwidth") || strstr(title, "bcopy");
    if (text_ends_with(title, " load latency")) {
        run->random_loads = text_starts_with(title, "Random");
    } else if (text_equal(title, run->random_loads ? "stride=16" : "stride=128")) {
        begin_curve(run, run->random_loads ? LAST_POINT : CACHES,
                    run->random_loads ? "Rand mem" : "Main mem", "ns");
    } else if (size && strstr(size, "ovr=")) {
        begin_curve(run, SWITCHES, "", "us");
        run->switch_size = strtol(size, NULL, 10);
    } else if (text_equal(title, "File system latency")) {
        begin_curve(run, FILES, "", "us");
    } else if (text_equal(title, "mappings")) {
        begin_curve(run, LAST_POINT, summary_name("mappings"), "us");
    } else if (is_bandwidth && (quoted || known || text_starts_with(title, "Memory "))) {
        begin_curve(run, LAST_POINT, known ? known : title, "MB/s");
    }
}

static bool read_file_times(struct run *run, char *const *words, long size) {
    static const char *const operations[] = {"Create", "Delete"};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        struct number rate;
        if (!number_parse(words[2 + i], &rate) || rate.value <= 0) continue;
        struct number time = {.value = 1e6 / rate.value};
        time.step = time.value * rate.step / rate.value;
        buffer_truncate(&run->name, 0);
        buffer_printf(&run->name, "%ldK File %s", size, operations[i]);
        if (!add(run, run->name.data, "us", time)) return false;
    }
    return true;
}

static bool read_point(struct run *run, double size, struct number value) {
    if (run->curve == SWITCHES) {
        buffer_truncate(&run->name, 0);
        buffer_printf(&run->name, "%gp/%ldK ctxsw", size, run->switch_size);
        return add(run, run->name.data, run->unit, value);
    }
    run->point = value;
    run->has_point = true;
    if (run->curve != CACHES) return true;
    // In MiB, as printed.
    const char *cache = size == 0.00098 ? "L1 $" : size == 0.125 ? "L2 $" : NULL;
    return !cache || add(run, cache, run->unit, value);
}

static bool read_line(struct run *run) {
    struct lines *lines = &run->reader->lines;
    size_t count = lines_split(lines);
    if (!count) return true;
    char *const *words = lines->words.items;
    struct number size, value;
    if (run->curve == FILES && count == 4 && is_digit(*words[0]))
        return read_file_times(run, words, strtol(words[0], NULL, 10));
    if (count >= 2 && count <= 3 && number_parse(words[0], &size) && number_parse(words[1], &value))
        return run->curve == NO_CURVE || run->curve == FILES || read_point(run, size.value, value);
    if (!end_curve(run)) return false;
    const char *unit = parse_figure(lines, &value);
    if (unit) return read_figure(run, unit, value);
    if (strchr(lines->text, ':') && text_ends_with(lines->text, "seconds") &&
        summary_name(lines->text) && !means_missing(words[count > 1 ? count - 2 : 0]))
        return reader_error(run->reader, "expected a number between the colon and the unit");
    if (is_banner(lines)) {
        if (!add_null_io(run)) return false;
        read_banner(run, words);
    } else if (*words[0] == '[') {
        read_setting(run, lines->text);
    } else {
        reader_notice_side(run->reader);
        read_title(run, lines->text);
    }
    return true;
}

static bool read_runs(struct reader *reader) {
    struct run run = {.reader = reader};
    reader->result->variants_are_labels = true;
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&run);
    ok = ok && end_curve(&run) && add_null_io(&run);
    buffer_free(&run.host);
    buffer_free(&run.os);
    buffer_free(&run.name);
    buffer_free(&run.scratch);
    vector_free(&run.reads);
    vector_free(&run.writes);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct number number;
    if (is_banner(lines)) return CLAIM_SURE;
    if (after_phrase(lines->text, "\"size=") && strstr(lines->text, "ovr=")) return CLAIM_SURE;
    if (!parse_figure(lines, &number)) return CLAIM_NONE;
    return summary_name(lines->text) || after_phrase(lines->text, "Simple ") ? CLAIM_SURE
                                                                             : CLAIM_NONE;
}

const struct format lmbench_raw_format = {"lmbench's raw output", claim, read_runs};
