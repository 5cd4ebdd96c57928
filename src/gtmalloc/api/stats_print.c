/* Statistics as a table or as JSON, written without allocating. */
#include "gtmalloc.h"

#include "base/text.h"

#include <errno.h>
#include <unistd.h>

enum { COLUMN = 14 };

static void add_total(struct text *text, const char *label, gt_figure figure) {
    text_add(text, label);
    text_add_number(text, figure.now, COLUMN);
    text_add_number(text, figure.peak, COLUMN);
    text_add(text, "\n");
}

static void print_table(struct text *text, const gt_statistics *statistics) {
    text_add(text, "gtmalloc statistics of process ");
    text_add_number(text, (uint64_t)getpid(), 0);
    text_add(text, ", in bytes\n                     now          peak\n");
    add_total(text, "in use    ", statistics->in_use);
    add_total(text, "resident  ", statistics->resident);
    add_total(text, "cached    ", statistics->cached);
    add_total(text, "mapped    ", statistics->mapped);
    text_add(text, "\nsize up to        in use          peak        cached          held\n");
    for (size_t i = 0; i < GT_CLASS_COUNT; i++) {
        const gt_class_statistics *row = &statistics->classes[i];
        if (!row->held.peak) continue;
        if (row->max_size == SIZE_MAX)
            text_add(text, "    larger");
        else
            text_add_number(text, row->max_size, 10);
        const size_t cells[] = {row->in_use.now, row->in_use.peak, row->cached, row->held.now};
        for (size_t cell = 0; cell < 4; cell++) text_add_number(text, cells[cell], COLUMN);
        text_add(text, "\n");
    }
}

static void add_member(struct text *text, const char *before, size_t number) {
    text_add(text, before);
    text_add_number(text, number, 0);
}

static void add_figure(struct text *text, const char *key, gt_figure figure) {
    text_add(text, ",\"");
    text_add(text, key);
    add_member(text, "\":{\"now\":", figure.now);
    add_member(text, ",\"peak\":", figure.peak);
    text_add(text, "}");
}

static void print_json(struct text *text, const gt_statistics *statistics) {
    add_member(text, "{\"format\":\"gtmalloc-stats\",\"version\":1,\"pid\":", (size_t)getpid());
    add_figure(text, "in_use", statistics->in_use);
    add_figure(text, "resident", statistics->resident);
    add_figure(text, "cached", statistics->cached);
    add_figure(text, "mapped", statistics->mapped);
    add_member(text, ",\"limit\":", statistics->limit);
    text_add(text, ",\"classes\":[");
    const char *separator = "";
    for (size_t i = 0; i < GT_CLASS_COUNT; i++) {
        const gt_class_statistics *row = &statistics->classes[i];
        if (!row->held.peak) continue;
        text_add(text, separator);
        separator = ",";
        if (row->max_size == SIZE_MAX)
            text_add(text, "{\"max_size\":null");
        else
            add_member(text, "{\"max_size\":", row->max_size);
        add_figure(text, "in_use", row->in_use);
        add_figure(text, "held", row->held);
        add_member(text, ",\"cached\":", row->cached);
        text_add(text, "}");
    }
    text_add(text, "]}\n");
}

int gt_stats_print(int fd, gt_stats_format format) {
    gt_statistics statistics;
    struct text text = {.fd = fd};
    gt_stats(&statistics, sizeof statistics);
    if (format == GT_STATS_JSON)
        print_json(&text, &statistics);
    else
        print_table(&text, &statistics);
    if (text_flush(&text)) return 0;
    errno = text.error;
    return -1;
}
