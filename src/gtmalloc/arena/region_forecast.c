#include "arena/region_forecast.h"

#include "arena/density.h"
#include "arena/frontier.h"

#include <string.h>

#define BYTES_BETWEEN_AGING (1 * MIB)
/* A region this long counts for more: trust risks only short steps. */
#define LONG_REGION (1 * MIB)

enum {
    MOST_TRUST = 3,
    PENALTY = 2,
    /* Huge pages then waste about a tenth at worst, given how roughly the probes measure. */
    AGED_PERCENT_TO_FILL = 84,
    MISSES_WHILE_YOUNG = DENSITY_PROBES / 2,
};

/* Blocks that are partly used and often replaced come to fill their memory between them. */
static bool fills_with_age(const struct region_forecast *forecast) {
    return forecast->aged_percent >= AGED_PERCENT_TO_FILL;
}

static void age(struct region_forecast *forecast, struct range region) {
    forecast->bytes_since_aging += region.bytes;
    if (forecast->bytes_since_aging < BYTES_BETWEEN_AGING) return;
    forecast->bytes_since_aging = 0;
    struct range oldest = forecast->aging[0];
    memmove(forecast->aging, forecast->aging + 1, (AGING_REGIONS - 1) * sizeof oldest);
    forecast->aging[AGING_REGIONS - 1] = region;
    if (!oldest.start) return;
    unsigned percent = density_percent(oldest.start, oldest.bytes);
    forecast->aged_percent =
        forecast->aged_percent ? (forecast->aged_percent + percent) / 2 : percent;
}

/* Its end is left out, whose blocks may be too new to have been filled. */
static bool seems_filled(const struct region_forecast *forecast, struct range region) {
    int misses = fills_with_age(forecast) ? MISSES_WHILE_YOUNG : 1;
    return forecast->wide_bytes < region.bytes / 8 ||
           density_is_high(region.start, region.bytes / 4 * 3, misses, DENSITY_SHARED);
}

void region_forecast_update(struct region_forecast *forecast) {
    struct range region = forecast->newest;
    if (!region.start) return;
    forecast->newest = (struct range){0};
    age(forecast, region);
    bool is_filled = seems_filled(forecast, region);
    /* The frontier has counted only what it handed out itself. */
    if (is_filled && region_forecast_is_unproven(forecast)) frontier_note_filled(region.bytes);
    forecast->trust += is_filled ? 1 + (int)(region.bytes / LONG_REGION) * 2 : -PENALTY;
    if (forecast->trust > MOST_TRUST) forecast->trust = MOST_TRUST;
    if (forecast->trust < -MOST_TRUST) forecast->trust = -MOST_TRUST;
}
