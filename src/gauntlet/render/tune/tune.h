// Shows what `gauntlet tune` found:
//   conclusion.c  the sentence that says what to do
//   paste.c       the lines for a shell, a systemd unit and a Dockerfile
//   scatter.c     time against memory for all that was tried
//   section.c     the part of each report that holds those
#pragma once

#include "render/plots/plots.h"
#include "render/view/page.h"

// Merged files have several searches or none, and only their races are shown.
static inline bool is_tuning(const struct result *result) {
    const struct tuning *tuning = &result->tuning;
    return tuning->goal && tuning->time_metric && tuning->memory_metric && tuning->tried.count &&
           result->sources.count == 1;
}

// The first with that outcome, or NULL.
const struct tried_candidate *tried_with(const struct tuning *tuning, const char *outcome);

// NULL where the race's own conclusion should stand.
char *tune_conclusion(const struct judgement *judgement);

enum paste_place { PASTE_SHELL, PASTE_SYSTEMD, PASTE_DOCKERFILE, PASTE_PLACE_COUNT };
const char *paste_title(enum paste_place place);
// Whole, printable lines.
NEVER_NULL char *paste_lines(const struct tuned *tuned, enum paste_place place);
// All three, if anything was confirmed. They are never wrapped.
void paste_put_terminal(struct buffer *out, const struct result *result, const struct style *style);

// Each adds nothing unless the result is of a search.
void plot_search(plot_list *plots, const struct result *result);
void scatter_put_terminal(struct buffer *out, const struct result *result,
                          const struct style *style);

void tune_compose(const struct page *page);
