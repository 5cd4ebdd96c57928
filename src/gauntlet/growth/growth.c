#include "growth/growth.h"

#include "base/units.h"
#include "growth/follow.h"
#include "growth/sentence.h"
#include "growth/sites.h"
#include "process/clock.h"
#include "process/interrupt.h"
#include "race/heat.h"

#include <math.h>

struct inquest {
    struct race *race;
    struct growth_options options;
    struct namer namer;
    struct following following; // of the current variant
};

static void put_sparks(struct buffer *text, const history *looks, bool unicode) {
    enum { SPARKS = 10 };
    static const char *const bars[2][8] = {{"_", "_", ".", ".", "-", "-", "^", "^"},
                                           {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
    double peak = fmax(look_resident(history_peak(looks)), 1);
    const struct look *look = looks->items, *last = vector_last(looks);
    for (int i = 1; i <= SPARKS; i++) {
        while (look < last && look->time < last->time * i / SPARKS) look++;
        buffer_puts(text, bars[unicode][(int)(7.99 * look_resident(look) / peak)]);
    }
}

static void show_progress(void *context) {
    struct inquest *inquest = context;
    struct race *race = inquest->race;
    struct growth_watch *watch = &inquest->following.watch;
    if (!watch->running || !progress_is_due(&race->progress)) return;
    double elapsed = clock_now() - watch->started;
    struct buffer status = {0};
    buffer_puts(&status, format_duration(elapsed).text);
    pthread_mutex_lock(&watch->lock);
    if (watch->looks.count) {
        const struct look *last = vector_last(&watch->looks);
        buffer_putc(&status, ' ');
        put_sparks(&status, &watch->looks, inquest->options.unicode);
        buffer_printf(&status, " %s", format_size(look_resident(last)).text);
        if (!watch->limit && last->followed)
            buffer_printf(&status, ", %s live", format_size(last->parts[MEMORY_LIVE]).text);
    }
    pthread_mutex_unlock(&watch->lock);
    char *label = xformat("%s: %s", race->current_heat->name, race->current_variant->name);
    progress_draw(&race->progress, label, watch->limit ? elapsed / watch->limit : -1, status.data);
    free(label);
    buffer_free(&status);
}

static void write_looks(struct growth_entry *entry, const history *looks) {
    const struct look *last = vector_last(looks);
    entry->seconds = ceil(last->time * 1e4) / 1e4;
    entry->resident = round(look_resident(last));
    entry->peak = round(look_resident(history_peak(looks)));
    entry->processes = (double)last->processes;
    vector_each(look, looks) {
        vector_push(&entry->history.time, ceil(look->time * 1e4) / 1e4);
        vector_push(&entry->history.resident, round(look_resident(look)));
        for (size_t part = 0; part < MEMORY_PARTS && !entry->reason; part++)
            vector_push(&entry->history.parts[part], round(look->parts[part]));
    }
    if (entry->reason) return;
    for (size_t part = 0; part < MEMORY_PARTS; part++)
        entry->parts[part] = round(last->parts[part]);
    for (size_t kind = 0; kind < OUTSIDE_KINDS; kind++)
        entry->outside_split.kinds[kind] = round(last->outside[kind]);
    entry->blocks = round(last->blocks);
    entry->instrument = round(last->instrument);
}

static void write_cause(struct inquest *inquest, struct growth_entry *entry,
                        const struct diagnosis *diagnosis) {
    const struct growth_watch *watch = &inquest->following.watch;
    enum memory_part cause = diagnosis->cause;
    entry->served_by = allocator_describe(watch->observer.allocator, "");
    entry->cause = xstrdup(diagnosis->is_steady ? "steady" : memory_part_name(cause));
    if (!diagnosis->is_steady) entry->rate = round(diagnosis->rates[cause]);
    if (diagnosis->is_steady || cause == MEMORY_LIVE || cause == MEMORY_FRAGMENTATION)
        sites_choose(entry,
                     diagnosis->is_steady   ? SITES_THAT_HOLD
                     : cause == MEMORY_LIVE ? SITES_THAT_GROW
                                            : SITES_THAT_PIN,
                     &watch->looks, diagnosis->period, watch->ledger, &inquest->namer);
}

static void write_entry(struct inquest *inquest, struct heat *heat, size_t variant) {
    struct race *race = inquest->race;
    struct following *following = &inquest->following;
    const struct outcome *outcome = &following->outcome;
    history *looks = &following->watch.looks;
    enum watch_end end = following->watch.end;
    // What a program does when we ask it to end is no failure.
    bool failed = outcome->failed && end != WATCH_TIME_UP && end != WATCH_INTERRUPTED;
    if (failed)
        heat_fail(race, heat, variant, NO_ROUND, outcome->reason, outcome->detail,
                  outcome->stderr_tail);
    else if (following->refusal)
        heat_fail(race, heat, variant, NO_ROUND, FAILURE_UNVERIFIED,
                  "its blocks could not be followed", NULL);

    struct growth_entry *entry = schema_append(&growth_entry_schema, &race->result->growth);
    entry->benchmark = xstrdup(heat->name);
    entry->variant = xstrdup(race->plan->variants.items[variant].name);
    entry->ended = xstrdup(failed                     ? "failure"
                           : end == WATCH_TIME_UP     ? "time"
                           : end == WATCH_INTERRUPTED ? "interrupt"
                                                      : "exit");
    string_set(&entry->reason, following->refusal);
    if (!looks->count) {
        entry->sentence = growth_sentence(entry, NULL);
        return;
    }
    history_drop_moving(looks);
    if (end == WATCH_SUBJECT_ENDED) history_drop_ending(looks);
    struct diagnosis diagnosis = diagnose(looks, following->work);
    write_looks(entry, looks);
    entry->rate = round(diagnosis.rate);
    if (!entry->reason) write_cause(inquest, entry, &diagnosis);
    entry->sentence = growth_sentence(entry, &diagnosis);
}

static bool follow_variant(struct inquest *inquest, struct heat *heat, size_t variant,
                           struct error *error) {
    struct following *following = &inquest->following;
    *following = (struct following){.watch.limit = inquest->options.limit};
    struct trial trial = heat_trial(inquest->race, heat, variant);
    trial.open_ended = true;
    bool ran = following_run(following, &inquest->race->workspace, trial, error);
    progress_clear(&inquest->race->progress);
    if (ran) write_entry(inquest, heat, variant);
    following_free(following);
    return ran;
}

enum exit_status growth_race(struct race *race, struct growth_options options,
                             struct error *error) {
    struct inquest inquest = {.race = race, .options = options};
    struct workspace *workspace = &race->workspace, before = *workspace;
    workspace->on_wait = show_progress;
    workspace->context = &inquest;
    enum exit_status status = race_set_up(race, error);
    vector_each(heat, &race->heats) {
        for (size_t i = 0; i < race->plan->variants.count; i++) {
            if (status != STATUS_DONE || interrupt_signal() || heat->out[i]) continue;
            if (!follow_variant(&inquest, heat, i, error)) status = STATUS_USAGE;
        }
    }
    workspace->on_wait = before.on_wait;
    workspace->context = before.context;
    result_name_growth(race->result);
    namer_free(&inquest.namer);
    return interrupt_signal() ? STATUS_DONE : status;
}
