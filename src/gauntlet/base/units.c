#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// A table of these ends with a NULL name.
struct suffix {
    const char *name;
    double scale;
};

static bool parse_scaled(const char *text, const struct suffix *suffixes, double *value) {
    char *end;
    if (!isdigit((unsigned char)text[0]) && text[0] != '.') return false;
    double number = strtod(text, &end);
    if (end == text || strpbrk(text, "xX")) return false;
    end += strspn(end, " ");
    for (; suffixes->name; suffixes++) {
        if (strcasecmp(end, suffixes->name) != 0) continue;
        *value = number * suffixes->scale;
        return isfinite(*value);
    }
    return false;
}

bool parse_time(const char *text, double *seconds, struct error *error) {
    static const struct suffix suffixes[] = {{"", 1},      {"s", 1},     {"sec", 1},   {"ms", 1e-3},
                                             {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}, {"m", 60},
                                             {"min", 60},  {"h", 3600},  {NULL, 0}};
    if (parse_scaled(text, suffixes, seconds)) return true;
    return error_set(error, "\"%s\" is not a time; write one such as 500ms, 30s or 2m", text);
}

bool parse_size(const char *text, uint64_t *bytes, struct error *error) {
    static const struct suffix suffixes[] = {
        {"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},  {"KiB", 0x1p10},
        {"M", 0x1p20},   {"MB", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30},   {"GB", 0x1p30},
        {"GiB", 0x1p30}, {"T", 0x1p40},  {"TB", 0x1p40},  {"TiB", 0x1p40}, {NULL, 0}};
    double value;
    if (!parse_scaled(text, suffixes, &value) || value >= 0x1p63)
        return error_set(error, "\"%s\" is not a size; write one such as 512K, 16M or 2G", text);
    *bytes = (uint64_t)value;
    return true;
}

bool parse_percent(const char *text, double *fraction, struct error *error) {
    static const struct suffix suffixes[] = {{"", 1}, {"%", 1}, {NULL, 0}};
    if (!parse_scaled(text, suffixes, fraction))
        return error_set(error, "\"%s\" is not a percentage; write one such as 5%% or 0.5%%", text);
    *fraction /= 100;
    return true;
}

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                 struct error *error) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || value < least || value > most)
        return error_set(error, "\"%s\" is not a whole number from %" PRIu64 " to %" PRIu64, text,
                         least, most);
    *count = value;
    return true;
}

PRINTF_LIKE(1, 2) static struct figure figure_of(const char *format, ...) {
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

// Three significant digits, without an exponent where that is practical.
static struct figure three_digits(double value, const char *suffix) {
    double size = fabs(value);
    if (size < 0.1 || size >= 1e6) return figure_of("%.3g%s", value, suffix);
    int decimals = (size < 99.95) + (size < 9.995) + (size < 0.9995);
    return figure_of("%.*f%s", decimals, value, suffix);
}

// `steps` rise in scale; the value gets the last at which it does not round to less than one.
static struct figure scaled(double value, const struct suffix *steps) {
    while (steps[1].name && fabs(value) >= steps[1].scale * 0.9995) steps++;
    if (steps->scale == 1 && value == floor(value) && fabs(value) < 1e6 && steps[1].name)
        return figure_of("%.0f%s", value, steps->name);
    return three_digits(value / steps->scale, steps->name);
}

struct figure format_time(double seconds) {
    static const struct suffix steps[] = {
        {" ns", 1e-9}, {" us", 1e-6}, {" ms", 1e-3}, {" s", 1}, {NULL, 0}};
    return seconds == 0 ? figure_of("0 s") : scaled(seconds, steps);
}

struct figure format_duration(double seconds) {
    double whole = round(seconds), minutes = round(seconds / 60);
    if (whole < 60) return figure_of("%.0f s", whole);
    if (whole < 600 && fmod(whole, 60) != 0)
        return figure_of("%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    if (minutes < 60) return figure_of("%.0f min", minutes);
    return figure_of("%.0f h %.0f min", floor(minutes / 60), fmod(minutes, 60));
}

struct figure format_size(double bytes) {
    static const struct suffix steps[] = {{" B", 1},        {" KiB", 0x1p10}, {" MiB", 0x1p20},
                                          {" GiB", 0x1p30}, {" TiB", 0x1p40}, {NULL, 0}};
    return scaled(bytes, steps);
}

struct figure format_round_size(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++) bytes /= 1024;
    return figure_of("%g %s", bytes, units[unit]);
}

struct figure format_count(double count) {
    static const struct suffix steps[] = {{"", 1},    {"k", 1e3},  {"M", 1e6},
                                          {"G", 1e9}, {"T", 1e12}, {NULL, 0}};
    return scaled(count, steps);
}

struct figure format_percent(double fraction) {
    double percent = fraction * 100;
    if (fabs(percent) >= 9.95 && fabs(percent) < 1e6) return figure_of("%.0f%%", percent);
    return figure_of("%.*g%%", fabs(percent) < 0.95 ? 1 : 2, percent);
}

struct figure format_limit(double fraction) {
    return figure_of("%g%%", fraction * 100);
}

struct figure format_change(double ratio) {
    double percent = (ratio - 1) * 100;
    if (fabs(percent) < 0.05) return figure_of("0.0%%");
    if (ratio >= 10) return three_digits(ratio, "x");
    return figure_of("%+.*f%%", percent < 99.95, percent);
}

struct figure format_exact(double value) {
    struct figure figure = figure_of("%.15g", value == 0 ? 0 : value); // never "-0"
    return strtod(figure.text, NULL) == value ? figure : figure_of("%.17g", value);
}

struct figure format_value(double value, const char *unit) {
    if (!unit || !*unit) return format_count(value);
    if (text_equal(unit, "s")) return format_time(value);
    if (text_equal(unit, "B")) return format_size(value);
    if (text_equal(unit, "1/s")) return figure_of("%s/s", format_count(value).text);
    if (text_equal(unit, "B/s")) return figure_of("%s/s", format_size(value).text);
    return figure_of("%s %s", format_count(value).text, unit);
}
