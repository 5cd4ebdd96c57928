#include "read/scan/lines.h"

#include "base/text.h"
#include "read/scan/bounds.h"

#include <strings.h>

struct lines lines_over(const struct buffer *text) {
    const char *start = buffer_text(text);
    return (struct lines){.next = start, .end = start + text->length, .text = ""};
}

void lines_free(struct lines *lines) {
    vector_free(&lines->words);
    buffer_free(&lines->storage);
    buffer_free(&lines->word_storage);
}

// The size of the sequence that sets a colour or clears the line; 0 if there is none.
static size_t colour_code_size(const char *text) {
    if (text[0] != '\033' || text[1] != '[') return 0;
    size_t size = 2 + strspn(text + 2, "0123456789;");
    return text[size] == 'm' || text[size] == 'K' ? size + 1 : 0;
}

static bool is_odd_space(uint32_t character) {
    return character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
           character == 0x202f || character == 0x3000 || character == '\f';
}

static bool is_invisible(uint32_t character) {
    return character == 0xfeff || character == 0x200b || character == 0x1a;
}

// Copies no more bytes than it reads.
static char *copy_plain(char *out, const char *in, const char *end) {
    while (in < end) {
        if ((*in >= ' ' && *in <= '~') || *in == '\t') {
            *out++ = *in++;
            continue;
        }
        uint32_t character = 0xfeff;
        size_t size = colour_code_size(in);
        if (!size) size = utf8_decode(in, (size_t)(end - in), &character);
        if (is_odd_space(character))
            *out++ = ' ';
        else if (!is_invisible(character))
            out = mempcpy(out, in, size);
        in += size;
    }
    return out;
}

static const char *unquote(const char *text, unsigned *depth) {
    for (const char *mark; *(mark = skip_blanks(text)) == '>'; ++*depth) text = mark + 1;
    return *depth && *text == ' ' ? text + 1 : text;
}

// GitHub Actions starts each line of a saved log with the time.
static const char *skip_log_time(const char *text) {
    static const char form[] = "0000-00-00T00:00:00.0000000Z";
    for (size_t i = 0; form[i]; i++)
        if (form[i] == '0' ? !is_digit(text[i]) : text[i] != form[i]) return text;
    const char *after = text + strlen(form);
    return *after == ' ' ? after + 1 : *after ? text : after;
}

bool lines_next(struct lines *lines) {
    if (lines->next >= lines->end) return false;
    lines->after_gap = !lines->text || !*lines->text;
    lines->start = lines->next;
    const char *stop = memchr(lines->start, '\n', (size_t)(lines->end - lines->start));
    lines->next = stop ? stop + 1 : lines->end;
    size_t length = (size_t)((stop ? stop : lines->end) - lines->start);
    if (length > MOST_LINE_BYTES) length = MOST_LINE_BYTES;

    buffer_reserve(&lines->storage, length);
    char *text = lines->storage.data;
    char *end = copy_plain(text, lines->start, lines->start + length);
    while (end > text && is_blank(end[-1])) end--;
    *end = '\0';

    lines->number++;
    lines->depth = 0;
    lines->text = skip_log_time(text);
    if (!lines->keep_quotes) lines->text = unquote(lines->text, &lines->depth);
    const char *first = skip_blanks(lines->text);
    if (text_starts_with(first, "```") || text_starts_with(first, "~~~")) lines->text = "";
    return true;
}

size_t lines_split(struct lines *lines) {
    buffer_truncate(&lines->word_storage, 0);
    buffer_puts(&lines->word_storage, lines->text);
    lines->words.count = 0;
    for (char *at = lines->word_storage.data;;) {
        while (is_blank(*at)) *at++ = '\0';
        if (!*at) return lines->words.count;
        vector_push(&lines->words, at);
        while (*at && !is_blank(*at)) at++;
    }
}

const char *after_phrase(const char *text, const char *phrase) {
    for (text = skip_blanks(text); *phrase; phrase++) {
        if (*phrase == ' ' ? !is_blank(*text) : *text != *phrase) return NULL;
        text = *phrase == ' ' ? skip_blanks(text) : text + 1;
    }
    return skip_blanks(text);
}

bool word_among(const char *word, const char *list) {
    size_t length = strlen(word);
    while (*list) {
        size_t size = (size_t)(strchrnul(list, ' ') - list);
        if (size == length && strncasecmp(word, list, size) == 0) return true;
        list += size + (list[size] == ' ');
    }
    return false;
}

const char *squeeze(struct buffer *buffer, const char *text, size_t length) {
    buffer_truncate(buffer, 0);
    buffer_reserve(buffer, length);
    char *out = buffer->data;
    for (size_t i = 0; i < length; i++) {
        if (is_blank(text[i])) continue;
        if (out > buffer->data && is_blank(text[i - 1])) *out++ = ' ';
        *out++ = text[i];
    }
    *out = '\0';
    buffer->length = (size_t)(out - buffer->data);
    return buffer->data;
}

size_t count_rules(const char *text) {
    size_t count = 0;
    for (text = skip_blanks(text); *text; count++) {
        size_t size = strspn(text, "-");
        if (size < 3) return 0;
        text = skip_blanks(text + size);
    }
    return count;
}
