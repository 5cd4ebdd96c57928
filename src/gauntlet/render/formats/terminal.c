// The report at a terminal. The conclusion comes last, where the eye rests after a run.
#include "base/text.h"
#include "render/formats/formats.h"
#include "render/view/console.h"
#include "render/view/screen.h"

static void put_heading(struct buffer *out, const struct judgement *judgement,
                        const struct style *style) {
    char *text = headline(judgement);
    console_paragraph(out, NULL, TONE_PLAIN, text, EMPHASIS_BOLD, style);
    free(text);
}

// A list and not a table, because kernels' names and command lines are long, and differ anywhere.
static void put_contrasts(struct buffer *out, const struct judgement *judgement,
                          const struct style *style) {
    if (judgement->contrasts.count == 0) return;
    buffer_putc(out, '\n');
    console_paragraph(out, NULL, TONE_PLAIN, "The environments differ", EMPHASIS_BOLD, style);
    vector_each(contrast, &judgement->contrasts) {
        vector_each(side, &contrast->sides) {
            char *label = xformat("  %s", contrast->key);
            char *text = xformat("%s (%s)", side->value, side->holders);
            console_paragraph(out, label, TONE_DOUBT, text, EMPHASIS_NONE, style);
            free(text);
            free(label);
        }
    }
}

static void put_remark(struct buffer *out, const struct remark *remark, const struct style *style) {
    static const enum tone tones[] = {
        [REMARK_FAILURE] = TONE_BAD, [REMARK_WARNING] = TONE_DOUBT, [REMARK_NOTE] = TONE_QUIET};
    char *label = remark->code ? xformat("%s (%s)", remark_title(remark->kind), remark->code)
                               : xstrdup(remark_title(remark->kind));
    console_paragraph(out, label, tones[remark->kind], remark->text, EMPHASIS_NONE, style);
    if (remark->quoted) console_quote(out, remark->quoted, style);
    free(label);
}

// Those that passed come first, so that a log never ends on a pass after a failure.
static void put_gates(struct buffer *out, const struct judgement *judgement,
                      const struct style *style) {
    for (int passed = 1; passed >= 0; passed--) {
        vector_each(gate, &judgement->gates) {
            if ((gate->outcome == GATE_PASSED) != passed) continue;
            console_paragraph(out, gate_title(gate->outcome), gate_tone(gate->outcome), gate->text,
                              EMPHASIS_NONE, style);
        }
    }
}

void render_cautions(struct buffer *out, const struct judgement *judgement,
                     const struct style *style) {
    remark_list remarks = remarks_of(judgement, false);
    vector_each(remark, &remarks) {
        if (remark->kind != REMARK_NOTE) put_remark(out, remark, style);
    }
    remark_list_free(&remarks);
    put_gates(out, judgement, style);
}

static void put_ending(struct buffer *out, const struct judgement *judgement, bool all,
                       const struct style *style) {
    remark_list remarks = remarks_of(judgement, all);
    if (remarks.count) buffer_putc(out, '\n');
    vector_each(remark, &remarks) put_remark(out, remark, style);
    remark_list_free(&remarks);
    buffer_putc(out, '\n');
    console_paragraph(out, NULL, TONE_PLAIN, judgement->conclusion, EMPHASIS_BOLD, style);
    put_gates(out, judgement, style);
}

void render_terminal(struct buffer *out, const struct judgement *judgement,
                     const struct presentation *presentation, const struct style *style) {
    enum { SCREEN_LINES = 24 };
    put_heading(out, judgement, style);
    put_contrasts(out, judgement, style);
    struct buffer ending = {0};
    put_ending(&ending, judgement, presentation->all, style);
    size_t used = console_lines(out) + console_lines(&ending);
    struct screen screen =
        presentation->all
            ? (struct screen){full_tables(judgement, METRICS_ALL, false), NULL}
            : screen_of(judgement, style, used < SCREEN_LINES ? SCREEN_LINES - used : 0);
    vector_each(table, &screen.tables) {
        buffer_putc(out, '\n');
        table_put_terminal(out, table, style);
    }
    if (screen.rest) console_paragraph(out, NULL, TONE_QUIET, screen.rest, EMPHASIS_NONE, style);
    screen_free(&screen);
    const struct section *section = presentation->section;
    if (section) {
        buffer_putc(out, '\n');
        console_paragraph(out, NULL, TONE_PLAIN, section->title, EMPHASIS_BOLD, style);
        section->terminal(out, section->data, style);
    }
    buffer_puts(out, ending.data);
    buffer_free(&ending);
}
