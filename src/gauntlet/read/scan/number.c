#include "read/scan/number.h"

#include "base/text.h"
#include "read/scan/lines.h"

#include <math.h>
#include <strings.h>

enum { LONGEST_NUMBER = 400 };

static const char *skip_digits(const char *text) {
    while (is_digit(*text)) text++;
    return text;
}

static double value_of(const char *text, size_t length) {
    char copy[LONGEST_NUMBER + 1];
    memcpy(copy, text, length);
    copy[length] = '\0';
    char *comma = strchr(copy, ',');
    if (comma) *comma = '.';
    return strtod(copy, NULL);
}

const char *number_scan(const char *text, struct number *number) {
    const char *digits = text + (*text == '-' || *text == '+');
    const char *mark = skip_digits(digits);
    bool marked = *mark == '.' || (*mark == ',' && is_digit(mark[1]));
    const char *end = marked ? skip_digits(mark + 1) : mark;
    if (end - digits <= marked || end - text > LONGEST_NUMBER) return NULL;
    int decimals = marked ? (int)(end - mark) - 1 : 0;
    number->decimals = marked ? decimals : -1;

    double exponent = 0;
    if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
        char *after;
        exponent = (double)strtol(end + 1, &after, 10);
        if (after - text > LONGEST_NUMBER) return NULL;
        end = after;
    }
    number->value = value_of(text, (size_t)(end - text));
    number->step = pow(10, exponent - decimals);
    return isfinite(number->value) ? end : NULL;
}

bool number_parse(const char *word, struct number *number) {
    const char *end = number_scan(word, number);
    return end && !*end;
}

bool number_parse_clock(const char *word, struct number *seconds) {
    double minutes = 0;
    for (int colons = 0;; colons++) {
        word = number_scan(word, seconds);
        if (!word) return false;
        seconds->value += minutes * 60;
        if (!*word) return isfinite(seconds->value);
        if (*word++ != ':' || !is_digit(*word) || seconds->decimals >= 0 || colons == 2)
            return false;
        minutes = seconds->value;
    }
}

const char *number_scan_multiplier(const char *text, struct number *number) {
    double factor = *text == 'K' ? 1e3 : *text == 'M' ? 1e6 : 1;
    if (factor == 1 || !isfinite(number->value * factor)) return text;
    number->value *= factor;
    number->step *= factor;
    return text + 1;
}

bool is_whole_number(const char *word) {
    return *word && !*skip_digits(word);
}

bool means_missing(const char *word) {
    return !*word || word_among(word, "- -- – — ? n/a na #n/a nan -nan null none inf +inf -inf "
                                      "infinity -infinity");
}

enum { MOST_SPELLINGS = 7 };

static const struct {
    const char *spellings[MOST_SPELLINGS];
    struct unit unit;
} known_units[] = {
    {{"s", "sec", "secs", "second", "seconds"}, {"s", 1, 1}},
    {{"ms", "msec", "millis", "millisecond", "milliseconds"}, {"s", 1, 1e3}},
    {{"us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"}, {"s", 1, 1e6}},
    {{"ns", "nsec", "nanos", "nanosecond", "nanoseconds"}, {"s", 1, 1e9}},
    {{"ps", "picoseconds"}, {"s", 1, 1e12}},
    {{"min", "minute", "minutes"}, {"s", 60, 1}},
    {{"h", "hour", "hours"}, {"s", 3600, 1}},
    {{"B", "byte", "bytes"}, {"B", 1, 1}},
    {{"kB", "KB"}, {"B", 1e3, 1}},
    {{"MB"}, {"B", 1e6, 1}},
    {{"GB"}, {"B", 1e9, 1}},
    {{"TB"}, {"B", 1e12, 1}},
    {{"KiB"}, {"B", 0x1p10, 1}},
    {{"MiB"}, {"B", 0x1p20, 1}},
    {{"GiB"}, {"B", 0x1p30, 1}},
    {{"TiB"}, {"B", 0x1p40, 1}},
    {{"1/s", "/s", "/sec", "ops/s", "op/s", "ops/sec"}, {"1/s", 1, 1}},
    {{"elem/s"}, {"1/s", 1, 1}},
    {{"Kelem/s"}, {"1/s", 1e3, 1}},
    {{"Melem/s"}, {"1/s", 1e6, 1}},
    {{"Gelem/s"}, {"1/s", 1e9, 1}},
    {{"B/s", "bytes/s"}, {"B/s", 1, 1}},
    {{"kB/s", "KB/s", "KB/sec"}, {"B/s", 1e3, 1}},
    {{"MB/s", "MB/sec"}, {"B/s", 1e6, 1}},
    {{"GB/s", "GB/sec"}, {"B/s", 1e9, 1}},
    {{"KiB/s"}, {"B/s", 0x1p10, 1}},
    {{"MiB/s"}, {"B/s", 0x1p20, 1}},
    {{"GiB/s"}, {"B/s", 0x1p30, 1}},
};

static bool spells(const char *spelling, const char *name, size_t length) {
    return spelling && (*spelling | 0x20) == (*name | 0x20) &&
           strncasecmp(spelling, name, length) == 0 && !spelling[length];
}

// Letter case does not count, except that "b" and "Mb" are bits, not bytes.
static const struct unit *find_unit(const char *name) {
    name = skip_blanks(name);
    size_t length = strcspn(name, " .");
    if (!length || name[length + strspn(name + length, " .")]) return NULL;
    if (text_equal(name, "b") || text_starts_with(name, "b/") ||
        (strchr("KMGT", name[0]) && name[1] == 'b'))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(known_units); i++)
        for (size_t j = 0; j < MOST_SPELLINGS; j++)
            if (spells(known_units[i].spellings[j], name, length)) return &known_units[i].unit;
    return NULL;
}

struct unit unit_named(const char *name) {
    const struct unit *unit = find_unit(name);
    return unit ? *unit : (struct unit){name, 1, 1};
}

bool unit_is_known(const char *name) {
    return find_unit(name) != NULL;
}
