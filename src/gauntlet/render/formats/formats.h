// The renderers. Each appends one whole document, and only formats what the judge found.
#pragma once

#include "render/view/presentation.h"

void render_terminal(struct buffer *out, const struct judgement *judgement,
                     const struct presentation *presentation, const struct style *style);
// Only the failures, warnings and gates, for standard error when an export has standard output.
void render_cautions(struct buffer *out, const struct judgement *judgement,
                     const struct style *style);
void render_markdown(struct buffer *out, const struct judgement *judgement,
                     const struct presentation *presentation);
void render_html(struct buffer *out, const struct judgement *judgement,
                 const struct presentation *presentation);
void render_json(struct buffer *out, const struct judgement *judgement);
void render_csv(struct buffer *out, const struct judgement *judgement);

// Other tools' layouts hold only some results, and fail on the rest.
enum x11perfcomp_form { X11PERFCOMP_RATES, X11PERFCOMP_BOTH, X11PERFCOMP_RATIOS };
bool render_x11perfcomp(struct buffer *out, const struct judgement *judgement,
                        enum x11perfcomp_form form, struct error *error);
bool render_lmbench(struct buffer *out, const struct judgement *judgement, struct error *error);
