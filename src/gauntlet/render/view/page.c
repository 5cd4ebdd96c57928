#include "render/view/page.h"

#include "base/text.h"
#include "render/text/escape.h"
#include "render/view/console.h"

void page_put_remark(const struct page *page, const char *label, enum tone tone, char *text) {
    static const char *const classes[] = {"quiet", "quiet", "good", "bad", "doubt"};
    struct buffer *out = page->out;
    if (page->medium == ON_TERMINAL) {
        console_paragraph(out, label, tone, text, EMPHASIS_NONE, page->style);
    } else if (page->medium == IN_MARKDOWN) {
        buffer_puts(out, "\n**");
        put_markdown(out, label);
        buffer_puts(out, ":** ");
        put_markdown(out, text);
        buffer_putc(out, '\n');
    } else {
        buffer_printf(out, "<p class=\"remark %s\"><b>", classes[tone]);
        put_html(out, label);
        buffer_puts(out, "</b> ");
        put_html(out, text);
        buffer_puts(out, "</p>\n");
    }
    free(text);
}

void page_put_gap(const struct page *page) {
    if (page->medium == ON_TERMINAL) buffer_putc(page->out, '\n');
}

void page_put_table(const struct page *page, struct table table) {
    if (table_rows(&table)) {
        page_put_gap(page);
        if (page->medium == ON_TERMINAL) table_put_terminal(page->out, &table, page->style);
        if (page->medium == IN_MARKDOWN) table_put_markdown(page->out, &table);
        if (page->medium == IN_HTML) table_put_html(page->out, &table);
    }
    table_free(&table);
}

static void compose_in(enum medium medium, struct buffer *out, const struct page_source *source,
                       const struct style *style) {
    source->compose(&(struct page){out, medium, style, source->judgement, source->all});
}

static void on_terminal(struct buffer *out, const void *source, const struct style *style) {
    compose_in(ON_TERMINAL, out, source, style);
}

static void in_markdown(struct buffer *out, const void *source) {
    compose_in(IN_MARKDOWN, out, source, NULL);
}

static void in_html(struct buffer *out, const void *source) {
    compose_in(IN_HTML, out, source, NULL);
}

struct section page_section(const char *title, const struct page_source *source) {
    return (struct section){title, source, on_terminal, in_markdown, in_html};
}

static void put_place(struct buffer *out, const struct code_place *place) {
    enum { LONGEST_NAME = 60 };
    char *printable = text_printable(or_empty(place->name));
    char *name = text_shorten(printable, LONGEST_NAME);
    buffer_puts(out, name);
    const char *file = or_empty(place->file);
    if (*file) buffer_printf(out, " (%s:%.0f)", basename(file), place->line);
    free(name);
    free(printable);
}

char *site_text(const struct code_place *place, const code_place_list *callers, size_t most) {
    struct buffer text = {0};
    put_place(&text, place);
    for (size_t i = 0; i < most && i < callers->count; i++) {
        if (text_equal(place->function, "main")) break;
        place = &callers->items[i];
        buffer_puts(&text, " < ");
        put_place(&text, place);
    }
    return buffer_take(&text);
}
