#include "render/plots/plots.h"

#include "base/text.h"
#include "render/assets/assets.h"
#include "render/text/escape.h"

#include <math.h>

double axis_place(const struct axis *axis, double value) {
    double share = (value - axis->low) / (axis->high - axis->low);
    return axis->from + fmin(fmax(share, 0), 1) * (axis->to - axis->from);
}

void axis_include(struct axis *axis, double value) {
    if (!isfinite(value)) return;
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

size_t linear_ticks(const struct axis *axis, double ticks[MOST_TICKS]) {
    double rough = (axis->high - axis->low) / 6.5, power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    size_t count = 0;
    for (; count < MOST_TICKS; count++) {
        ticks[count] = (ceil(axis->low / step) + (double)count) * step;
        if (!(ticks[count] <= axis->high)) break;
    }
    return count;
}

size_t ratio_ticks(const struct axis *axis, double ticks[MOST_TICKS]) {
    if (axis->high - axis->low < log(4))
        return linear_ticks(&(struct axis){exp(axis->low), exp(axis->high), 0, 0}, ticks);
    double base = axis->high - axis->low < log(200) ? 2 : 10;
    double low = axis->low / log(base), high = axis->high / log(base),
           step = ceil((high - low) / 6);
    size_t count = 0;
    for (; count < MOST_TICKS; count++) {
        double power = (ceil(low / step) + (double)count) * step;
        if (power > high) break;
        ticks[count] = pow(base, power);
    }
    return count;
}

void svg_text(struct buffer *out, double x, double y, const char *classes, const char *text,
              size_t width) {
    char *printable = text_printable(text), *shown = text_shorten(printable, width);
    buffer_printf(out, "<text x=\"%.2f%%\" y=\"%.1f\" class=\"%s\">", x, y, classes);
    put_html(out, shown);
    if (!text_equal(shown, printable)) {
        buffer_puts(out, "<title>");
        put_html(out, text);
        buffer_puts(out, "</title>");
    }
    buffer_puts(out, "</text>\n");
    free(shown);
    free(printable);
}

void svg_line(struct buffer *out, double x1, double y1, double x2, double y2, const char *classes) {
    buffer_printf(out, "<line x1=\"%.2f%%\" y1=\"%.1f\" x2=\"%.2f%%\" y2=\"%.1f\" class=\"%s\"/>\n",
                  x1, y1, x2, y2, classes);
}

void svg_dot(struct buffer *out, double x, double y, double radius, const char *classes,
             const char *tooltip) {
    buffer_printf(out, "<circle cx=\"%.2f%%\" cy=\"%.1f\" r=\"%g\" class=\"%s\">", x, y, radius,
                  classes);
    if (tooltip) {
        buffer_puts(out, "<title>");
        put_html(out, tooltip);
        buffer_puts(out, "</title>");
    }
    buffer_puts(out, "</circle>\n");
}

void svg_value_grid(struct buffer *out, const struct axis *up, double left, const char *unit) {
    // Sizes are shown in powers of 1024, and should be round in those.
    double scale =
        text_equal(unit, "B") && up->high > 1 ? pow(1024, floor(log2(up->high) / 10)) : 1;
    double ticks[MOST_TICKS];
    size_t count = linear_ticks(&(struct axis){up->low / scale, up->high / scale, 0, 0}, ticks);
    struct figure previous = {""};
    for (size_t i = 0; i < count; i++) {
        double y = axis_place(up, ticks[i] * scale);
        struct figure text = format_value(ticks[i] * scale, unit);
        svg_line(out, left - 2, y, 100, y, "grid");
        if (!text_equal(text.text, previous.text))
            svg_text(out, left - 3, y + 4, "small end", text.text, 12);
        previous = text;
    }
}

const char *variant_class(const struct judgement *judgement, size_t variant) {
    static const char *const classes[] = {"v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8"};
    size_t baseline = index_find(&judgement->result->variants, judgement->baseline);
    if (index_count(&judgement->result->variants) == 1) return classes[0];
    if (variant == baseline) return "v0";
    return classes[(variant - (variant > baseline)) % COUNT_OF(classes)];
}

double svg_legend(struct buffer *out, const struct judgement *judgement, double y,
                  bool with_baseline) {
    enum { LINE = 18, MOST_NAMED = 48, SHORT_NAME = 12 };
    const struct index *variants = &judgement->result->variants;
    size_t across = 3, shown = 0;
    for (size_t i = 0; i < index_count(variants); i++) {
        size_t length = strlen(index_key(variants, i));
        if (length > SHORT_NAME && across == 3) across = 2;
        if (length > 20) across = 1;
    }
    for (size_t i = 0; i < index_count(variants) && shown < MOST_NAMED; i++) {
        if (!with_baseline && index_key(variants, i) == judgement->baseline) continue;
        size_t row = shown / across, column = shown % across;
        double x = 100.0 * (double)column / (double)across, middle = y + LINE * (double)row + 8;
        svg_dot(out, x + 1.5, middle, 4, variant_class(judgement, i), NULL);
        svg_text(out, x + 3.5, middle + 4, "small", index_key(variants, i), 44 / across);
        shown++;
    }
    size_t rows = (shown + across - 1) / across;
    return LINE * (double)rows + 6;
}

void plot_put_inline(struct buffer *out, const struct plot *plot) {
    buffer_puts(out, "<figure><figcaption>");
    put_html(out, plot->title);
    buffer_printf(out,
                  "</figcaption>\n<svg class=\"plot %s\" width=\"100%%\" height=\"%.0f\" "
                  "role=\"img\" aria-label=\"",
                  plot->name, plot->height);
    put_html(out, plot->title);
    buffer_printf(out, "\">\n%s</svg></figure>\n", buffer_text(&plot->svg));
}

void plots_put_inline(struct buffer *out, plot_list *plots) {
    buffer_puts(out, "<div class=\"plots spaced\">\n");
    vector_each(plot, plots) plot_put_inline(out, plot);
    buffer_puts(out, "</div>\n");
    plot_list_free(plots);
}

void plots_add_file(plot_list *files, plot_list *plots) {
    enum { WIDTH = 720, PADDING = 24, TITLE = 30 };
    if (plots->count == 0) return;
    struct plot file = {.name = plots->items[0].name, .height = PADDING};
    vector_each(plot, plots) file.height += TITLE + plot->height + PADDING;
    buffer_printf(&file.svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"plot\" width=\"%d\" "
                  "height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n<style>\n%s</style>\n"
                  "<rect width=\"100%%\" height=\"100%%\" class=\"paper\"/>\n",
                  WIDTH, file.height, WIDTH, file.height, asset_plot_css);
    double y = PADDING;
    vector_each(plot, plots) {
        svg_text(&file.svg, 100.0 * PADDING / WIDTH, y + 14, "title", plot->title, 80);
        buffer_printf(&file.svg,
                      "<svg x=\"%d\" y=\"%.0f\" width=\"%d\" height=\"%.0f\" "
                      "overflow=\"visible\">\n%s</svg>\n",
                      PADDING, y + TITLE, WIDTH - 2 * PADDING, plot->height,
                      buffer_text(&plot->svg));
        y += TITLE + plot->height + PADDING;
    }
    buffer_puts(&file.svg, "</svg>\n");
    vector_push(files, file);
    plot_list_free(plots);
}

plot_list plots_for_files(const struct judgement *judgement, bool all) {
    plot_list files = {0}, plots = {0};
    plot_forests(&plots, judgement, all);
    plot_sweeps(&plots, judgement);
    plots_add_file(&files, &plots);
    plot_memory(&plots, judgement);
    plots_add_file(&files, &plots);
    plot_samples(&plots, judgement);
    plots_add_file(&files, &plots);
    return files;
}

void plot_list_free(plot_list *plots) {
    vector_each(plot, plots) {
        free(plot->title);
        buffer_free(&plot->svg);
    }
    vector_free(plots);
}
