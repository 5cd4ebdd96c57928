// A command's own section of a report is composed once, of remarks and tables, for any medium.
#pragma once

#include "model/place.h"
#include "render/view/presentation.h"
#include "render/view/table.h"

enum medium { ON_TERMINAL, IN_MARKDOWN, IN_HTML };

struct page {
    struct buffer *out;
    enum medium medium;
    const struct style *style; // on a terminal
    const struct judgement *judgement;
    bool all;
};

struct page_source {
    const struct judgement *judgement;
    bool all;
    void (*compose)(const struct page *page);
};

// The source must outlive the section.
struct section page_section(const char *title, const struct page_source *source);

// Each takes its text or table.
void page_put_remark(const struct page *page, const char *label, enum tone tone, char *text);
void page_put_table(const struct page *page, struct table table);
void page_put_gap(const struct page *page);

// Where a call site is, with up to `most` of its callers.
NEVER_NULL char *site_text(const struct code_place *place, const code_place_list *callers,
                           size_t most);
