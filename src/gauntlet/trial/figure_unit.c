#include "trial/figure_unit.h"

#include "base/text.h"

static const struct conversion {
    const char *printed, *stored;
    double scale;
} conversions[] = {
    {"ns", "s", 1e-9},        {"us", "s", 1e-6},        {"\u00b5s", "s", 1e-6},
    {"ms", "s", 1e-3},        {"KiB", "B", 0x1p10},     {"MiB", "B", 0x1p20},
    {"GiB", "B", 0x1p30},     {"KiB/s", "B/s", 0x1p10}, {"MiB/s", "B/s", 0x1p20},
    {"GiB/s", "B/s", 0x1p30},
};

void figure_convert_unit(struct figure_rule *rule) {
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        if (!text_equal(rule->unit, conversions[i].printed)) continue;
        string_set(&rule->unit, conversions[i].stored);
        rule->scale = conversions[i].scale;
    }
}
