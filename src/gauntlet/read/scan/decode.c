#include "read/scan/decode.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>

// How far into a file its encoding is judged.
enum { PROBE_BYTES = 4096 };

struct signature {
    const char *bytes;
    size_t length;
    const char *meaning;
};

static const struct signature byte_order_marks[] = {
    {"\xff\xfe\0\0", 4, "UTF-32LE"},
    {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},
    {"\xfe\xff", 2, "UTF-16BE"},
};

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

struct zeros {
    size_t even, odd, among;
};

static struct zeros count_zeros(const struct buffer *contents) {
    struct zeros zeros = {.among = contents->length < PROBE_BYTES ? contents->length : PROBE_BYTES};
    for (size_t i = 0; i < zeros.among; i++)
        if (!contents->data[i]) ++*(i % 2 ? &zeros.odd : &zeros.even);
    return zeros;
}

// NULL for an encoding of single bytes. With no mark, UTF-16 shows by the zero half of each ASCII
// character.
static const char *wide_encoding(const struct buffer *contents) {
    const char *marked = match(contents, byte_order_marks, COUNT_OF(byte_order_marks));
    if (marked) return marked;
    struct zeros zeros = count_zeros(contents);
    if (zeros.odd > zeros.among / 4 && zeros.even < zeros.odd / 8) return "UTF-16LE";
    if (zeros.even > zeros.among / 4 && zeros.odd < zeros.even / 8) return "UTF-16BE";
    return NULL;
}

static void replace(struct buffer *contents, struct buffer *with) {
    buffer_free(contents);
    *contents = *with;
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
    replace(contents, &text);
    return ok ||
           error_set(error, "not valid %s at byte %zu; save it again, as UTF-8", encoding, offset);
}

static uint32_t windows_1252(unsigned char byte) {
    // Elsewhere it agrees with Unicode.
    static const uint16_t from_0x80[] =
        u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
    return byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

static void convert_stray_bytes(struct buffer *contents) {
    struct buffer text = {0};
    for (size_t at = 0; at < contents->length;) {
        uint32_t character;
        size_t size = utf8_decode(contents->data + at, contents->length - at, &character);
        utf8_append(&text, size == 1 ? windows_1252((unsigned char)contents->data[at]) : character);
        at += size;
    }
    replace(contents, &text);
}

// Returns whether all is ASCII.
static bool tidy_bytes(struct buffer *contents) {
    char *out = contents->data;
    const char *in = out, *end = in + contents->length;
    if (text_starts_with(in, "\xef\xbb\xbf")) in += 3;
    unsigned seen = 0;
    while (in < end) {
        char byte = *in++;
        seen |= (unsigned char)byte;
        if (byte == '\r') {
            // CR CR LF is CRLF converted twice.
            if (in[0] == '\r' && in[1] == '\n') in++;
            if (in[0] == '\n') in++;
            byte = '\n';
        }
        if (!byte) byte = ' ';
        *out++ = byte;
    }
    buffer_truncate(contents, (size_t)(out - contents->data));
    return seen < 0x80;
}

bool decode_text(struct buffer *contents, struct error *error) {
    buffer_reserve(contents, 0);
    const char *container = match(contents, containers, COUNT_OF(containers));
    if (container) return error_set(error, "this file is %s", container);
    const char *encoding = wide_encoding(contents);
    if (encoding && !convert(contents, encoding, error)) return false;
    struct zeros zeros = count_zeros(contents);
    if (zeros.even + zeros.odd > zeros.among / 8)
        return error_set(error, "this is a binary file; give the text that the benchmark printed");
    if (!tidy_bytes(contents) && !utf8_valid(contents->data, contents->length))
        convert_stray_bytes(contents);
    return true;
}
