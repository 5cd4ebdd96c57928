// What the user asked to be shown, and how.
#pragma once

#include "base/buffer.h"
#include "judge/judge.h"

enum export_format {
    EXPORT_JSON,
    EXPORT_CSV,
    EXPORT_MARKDOWN,
    EXPORT_HTML,
    EXPORT_SVG, // the forest plot; the other plots go beside it, as NAME-memory.svg and so on
    EXPORT_X11PERFCOMP,
    EXPORT_X11PERFCOMP_R,
    EXPORT_X11PERFCOMP_RO,
    EXPORT_LMBENCH,
    EXPORT_FOLDED,
    EXPORT_FORMAT_COUNT,
};

// How text for a terminal may look.
struct style {
    size_t width;
    bool colour, unicode;
};

// A part of the output that one command adds, such as blame's.
struct section {
    const char *title;
    const void *data;
    void (*terminal)(struct buffer *out, const void *data, const struct style *style);
    void (*markdown)(struct buffer *out, const void *data);
    void (*html)(struct buffer *out, const void *data);
};

struct presentation {
    const char *exports[EXPORT_FORMAT_COUNT]; // a path, "-" for standard output, or NULL
    bool all;                                 // every row and metric, not only those that lead
    const struct section *section;            // present() fills this, or leaves it NULL
};

// What suits a file descriptor: colour and drawing characters only at a terminal that wants them.
struct style style_for(int fd);
