#include "read/scan/decode.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>

struct signature {
    const char *bytes;
    size_t length;
    const char *meaning;
};

static const struct signature byte_order_marks[] = {{"\xff\xfe\0\0", 4, "UTF-32"},
                                                    {"\0\0\xfe\xff", 4, "UTF-32"},
                                                    {"\xff\xfe", 2, "UTF-16"},
                                                    {"\xfe\xff", 2, "UTF-16"}};

static const struct signature containers[] = {
    {"\x1f\x8b", 2, "compressed with gzip; pipe it through zcat, and give - as the file"},
    {"\xfd\x37zXZ", 5, "compressed with xz; pipe it through xzcat, and give - as the file"},
    {"\x28\xb5\x2f\xfd", 4,
     "compressed with zstd; pipe it through zstdcat, and give - as the file"},
    {"PK\3\4", 4, "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {"\xd0\xcf\x11\xe0", 4, "a workbook; save the sheet as CSV"},
};

static const char *match(const struct buffer *contents, const struct signature *signatures,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        if (contents->length >= signatures[i].length &&
            memcmp(contents->data, signatures[i].bytes, signatures[i].length) == 0)
            return signatures[i].meaning;
    return NULL;
}

static bool convert(struct buffer *contents, const char *encoding, struct error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set(error, "this system cannot convert %s; save it as UTF-8", encoding);
    // Two bytes of UTF-16 become at most three.
    size_t left = contents->length, room = left / 2 * 3 + 4;
    struct buffer text = {0};
    buffer_reserve(&text, room);
    char *in = contents->data, *out = text.data;
    bool ok = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    // A tool that knows no UTF-16 may have added a last line end of one byte.
    ok = ok || (errno == EINVAL && left == 1 && *in == '\n');
    iconv_close(converter);
    size_t offset = contents->length - left;
    *out = '\0';
    text.length = (size_t)(out - text.data);
    buffer_free(contents);
    *contents = text;
    return ok ||
           error_set(error, "not valid %s at byte %zu; save it again, as UTF-8", encoding, offset);
}

static void unify_line_ends(struct buffer *contents) {
    char *out = contents->data;
    const char *in = out, *end = in + contents->length;
    if (text_starts_with(in, "\ufeff")) in += strlen("\ufeff");
    while (in < end) {
        char byte = *in++;
        if (byte == '\r') {
            // CR CR LF is CRLF converted twice.
            if (in[0] == '\r' && in[1] == '\n') in++;
            if (in[0] == '\n') in++;
            byte = '\n';
        }
        *out++ = byte;
    }
    buffer_truncate(contents, (size_t)(out - contents->data));
}

bool decode_text(struct buffer *contents, struct error *error) {
    buffer_reserve(contents, 0);
    const char *container = match(contents, containers, COUNT_OF(containers));
    if (container) return error_set(error, "this file is %s", container);
    const char *encoding = match(contents, byte_order_marks, COUNT_OF(byte_order_marks));
    if (encoding && !convert(contents, encoding, error)) return false;
    // A log may hold a few NULs. In UTF-16, every other byte of ASCII is one.
    size_t zeros = 0;
    for (size_t i = 0; i < contents->length; i++) zeros += !contents->data[i];
    if (zeros > contents->length / 8)
        return error_set(error,
                         "this is a binary file, or UTF-16 with no byte-order mark; convert that "
                         "with `iconv -f UTF-16%s -t UTF-8`",
                         *contents->data ? "LE" : "BE");
    unify_line_ends(contents);
    char *text = utf8_repair(contents->data, contents->length);
    buffer_free(contents);
    *contents = (struct buffer){text, strlen(text), strlen(text) + 1};
    return true;
}
