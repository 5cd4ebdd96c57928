#include "race/outputs.h"

#include "base/text.h"

enum { SUSPECTS_OF_A_VARIANT = 4, QUOTE_BYTES = 56, QUOTE_LEAD = 24 };

// Walks the lines that are not ignored.
struct cursor {
    const pattern_list *ignored;
    struct slice rest;
    size_t number; // of the line last given, counting ignored ones
};

static struct cursor cursor_at(const struct outputs *outputs, struct slice text) {
    return (struct cursor){.ignored = &outputs->ignored, .rest = text};
}

// The line has no data at the end.
static struct slice next_line(struct cursor *cursor) {
    for (struct slice line; slice_next_line(&cursor->rest, &line);) {
        cursor->number++;
        bool ignored = false;
        vector_each(pattern, cursor->ignored) ignored |= pattern_search(pattern, line, NULL);
        if (!ignored) return line;
    }
    return (struct slice){0};
}

static size_t count_lines(const struct outputs *outputs, struct slice text) {
    size_t count = 0;
    for (struct cursor cursor = cursor_at(outputs, text); next_line(&cursor).data;) count++;
    return count;
}

static bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

// The reference and another output side by side.
struct pairing {
    struct cursor reference, other;
    size_t index; // of the reference's next line
    struct difference last;
};

static struct pairing pair_from(const struct outputs *outputs, struct slice other,
                                size_t skip_reference, size_t skip_other) {
    struct pairing pairing = {.reference = cursor_at(outputs, outputs->reference.text),
                              .other = cursor_at(outputs, other),
                              .index = skip_reference};
    for (size_t i = 0; i < skip_reference; i++) next_line(&pairing.reference);
    for (size_t i = 0; i < skip_other; i++) next_line(&pairing.other);
    return pairing;
}

static struct pairing pair_last(const struct outputs *outputs, struct slice other, size_t count) {
    size_t lines = count_lines(outputs, other);
    return pair_from(outputs, other, outputs->lines - count, lines > count ? lines - count : 0);
}

// Moves past the next pair that differs, among the reference's lines before `end`.
static bool next_difference(const struct outputs *outputs, struct pairing *pairing, size_t end) {
    while (pairing->index < end) {
        size_t index = pairing->index++;
        struct slice expected = next_line(&pairing->reference), found = next_line(&pairing->other);
        if (slice_equal(expected, found) || (expected.data && found.data && outputs->varies[index]))
            continue;
        pairing->last = (struct difference){
            .line = pairing->other.number + !found.data, .expected = expected, .found = found};
        return true;
    }
    return false;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// How many lines to match up from the start.
static size_t lines_from_start(const struct outputs *outputs, struct slice text) {
    if (!outputs->shifts) return outputs->lines + 1; // to catch an output that goes on
    // A faster variant may print fewer lines of progress than the baseline ever did.
    size_t lines = count_lines(outputs, text);
    return smaller(outputs->head, lines > outputs->tail ? lines - outputs->tail : !lines);
}

static bool find_difference(const struct outputs *outputs, struct slice text,
                            struct difference *difference) {
    if (slice_equal(text, outputs->reference.text)) return false;
    struct pairing pairing = pair_from(outputs, text, 0, 0);
    bool found = next_difference(outputs, &pairing, lines_from_start(outputs, text));
    if (!found && outputs->shifts) {
        pairing = pair_last(outputs, text, outputs->tail);
        found = next_difference(outputs, &pairing, outputs->lines);
    }
    *difference = pairing.last;
    return found;
}

static void learn(struct outputs *outputs, struct slice text) {
    if (slice_equal(text, outputs->reference.text)) return;
    size_t lines = count_lines(outputs, text);
    struct pairing pairing = pair_from(outputs, text, 0, 0);
    if (lines == outputs->lines) {
        while (next_difference(outputs, &pairing, lines)) outputs->varies[pairing.index - 1] = true;
        return;
    }
    outputs->shifts = true;
    outputs->head = smaller(outputs->head, lines);
    if (next_difference(outputs, &pairing, outputs->head)) outputs->head = pairing.index - 1;
    outputs->tail = smaller(outputs->tail, lines);
    pairing = pair_last(outputs, text, outputs->tail);
    while (next_difference(outputs, &pairing, outputs->lines))
        outputs->tail = outputs->lines - pairing.index;
}

static void remove_suspect(struct outputs *outputs, size_t index) {
    struct suspect *suspect = &outputs->suspects.items[index];
    capture_close(&suspect->output);
    memmove(suspect, suspect + 1, (--outputs->suspects.count - index) * sizeof *suspect);
}

void outputs_add_baseline(struct outputs *outputs, struct capture output) {
    if (outputs->baseline_runs++ == 0) {
        outputs->reference = output;
        outputs->head = outputs->tail = outputs->lines = count_lines(outputs, output.text);
        outputs->varies = xcalloc(outputs->lines + 1, sizeof *outputs->varies);
        return;
    }
    learn(outputs, output.text);
    capture_close(&output);
    struct difference difference;
    for (size_t i = outputs->suspects.count; i-- > 0;)
        if (!find_difference(outputs, outputs->suspects.items[i].output.text, &difference))
            remove_suspect(outputs, i);
}

void outputs_add(struct outputs *outputs, size_t variant, int32_t round, struct capture output) {
    size_t kept = 0;
    bool is_new = outputs->baseline_runs > 0;
    vector_each(suspect, &outputs->suspects) {
        if (suspect->variant != variant) continue;
        kept++;
        is_new &= !slice_equal(suspect->output.text, output.text);
    }
    struct difference difference;
    if (is_new && kept < SUSPECTS_OF_A_VARIANT &&
        find_difference(outputs, output.text, &difference))
        vector_push(&outputs->suspects, (struct suspect){variant, round, output});
    else
        capture_close(&output);
}

bool outputs_differ(const struct outputs *outputs, size_t variant, struct difference *difference) {
    vector_each(suspect, &outputs->suspects) {
        if (suspect->variant != variant) continue;
        find_difference(outputs, suspect->output.text, difference);
        difference->round = suspect->round;
        return true;
    }
    return false;
}

void outputs_drop(struct outputs *outputs, size_t variant) {
    for (size_t i = outputs->suspects.count; i-- > 0;)
        if (outputs->suspects.items[i].variant == variant) remove_suspect(outputs, i);
}

// Bytes that are not text are spelled out, or two different ones could look the same.
static void quote_line(struct buffer *out, struct slice line, size_t from) {
    if (!line.data) {
        buffer_puts(out, "(no such line)");
        return;
    }
    bool has_newline = line.data[line.size - 1] == '\n';
    size_t end = line.size - has_newline, at = from, start = out->length;
    if (from) buffer_puts(out, "...");
    while (at < end && out->length - start < QUOTE_BYTES) {
        uint32_t character;
        size_t size = utf8_decode(line.data + at, end - at, &character);
        if (character < ' ' || utf8_is_stray(size, character))
            buffer_printf(out, "\\x%02x", (unsigned char)line.data[at]);
        else
            buffer_append(out, line.data + at, size);
        at += size;
    }
    buffer_puts(out, at < end ? "..." : has_newline ? "" : " (no newline)");
}

char *difference_quote(const struct difference *difference, const char *baseline,
                       const char *variant) {
    struct slice expected = difference->expected, found = difference->found;
    size_t same = 0;
    while (same < smaller(expected.size, found.size) && expected.data[same] == found.data[same])
        same++;
    size_t from = same > QUOTE_BYTES - QUOTE_LEAD / 2 ? same - QUOTE_LEAD : 0;
    int width = (int)(strlen(baseline) > strlen(variant) ? strlen(baseline) : strlen(variant));
    struct buffer out = {0};
    buffer_printf(&out, "%*s: ", width, baseline);
    quote_line(&out, expected, from);
    buffer_printf(&out, "\n%*s: ", width, variant);
    quote_line(&out, found, from);
    return buffer_take(&out);
}

void outputs_free(struct outputs *outputs) {
    patterns_free(&outputs->ignored);
    capture_close(&outputs->reference);
    free(outputs->varies);
    vector_each(suspect, &outputs->suspects) capture_close(&suspect->output);
    vector_free(&outputs->suspects);
}
