#include "base/text.h"
#include "read/scan/bounds.h"
#include "read/scan/json.h"

#include <jansson.h>

struct parser {
    struct reader *reader;
    json_values *values;
    char *at;
    uint32_t line;
};

static bool expected(struct parser *parser, const char *what) {
    if (!*parser->at)
        return reader_error_at(parser->reader, parser->line,
                               "the JSON ends too soon; was the file cut short?");
    enum { SHOWN = 20 };
    int length = (int)strcspn(parser->at, "\n");
    return reader_error_at(parser->reader, parser->line, "not valid JSON: expected %s at \"%.*s\"",
                           what, length < SHOWN ? length : SHOWN, parser->at);
}

static void skip_space(struct parser *parser) {
    char *at = parser->at;
    for (bool line_start = false;; at++) {
        if (*at == '\n') {
            parser->line++;
            line_start = true;
        } else if (at[0] == '\xc2' && at[1] == '\xa0') { // a no-break space
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n') - 1;
        } else if (!is_blank(*at) && !(line_start && *at == '>')) {
            break;
        }
    }
    parser->at = at;
}

static bool unescape(struct parser *parser, char *quoted, size_t length) {
    json_error_t error;
    json_t *string = json_loadb(quoted, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!string)
        return reader_error_at(parser->reader, parser->line, "not valid JSON: %s", error.text);
    // No escape is shorter than what it stands for, so the text fits where it was.
    char *text = utf8_repair(json_string_value(string), json_string_length(string));
    memcpy(quoted + 1, text, strlen(text) + 1);
    free(text);
    json_decref(string);
    return true;
}

static bool parse_string(struct parser *parser, struct json *value) {
    char *open = parser->at, *at = open + 1;
    bool escapes = false;
    for (; *at != '"'; at++) {
        if (*at == '\\' && at[1]) {
            escapes = true;
            at++;
        } else if (!*at || *at == '\n') {
            parser->at = at;
            if (!*at) return expected(parser, "a quote");
            return reader_error_at(parser->reader, parser->line,
                                   "a JSON string is not closed; if the line was wrapped, join it");
        }
    }
    value->kind = IS_STRING;
    value->text = open + 1;
    parser->at = at + 1;
    if (escapes) return unescape(parser, open, (size_t)(parser->at - open));
    *at = '\0';
    return true;
}

static bool parse_word(struct parser *parser, struct json *value) {
    static const struct {
        const char *text;
        enum json_kind kind;
    } words[] = {{"true", IS_TRUE}, {"false", IS_FALSE},   {"null", IS_NULL},
                 {"NaN", IS_NULL},  {"Infinity", IS_NULL}, {"-Infinity", IS_NULL},
                 {"nan", IS_NULL},  {"-nan", IS_NULL},     {"inf", IS_NULL},
                 {"-inf", IS_NULL}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!text_starts_with(parser->at, words[i].text)) continue;
        parser->at += strlen(words[i].text);
        value->kind = words[i].kind;
        return true;
    }
    return expected(parser, "a value");
}

static bool parse_number(struct parser *parser, struct json *value) {
    // Here a comma is never a decimal mark, so the scan must not see it.
    char *end = parser->at;
    while (is_digit(*end) || *end == '.' || *end == '-' || *end == '+' || (*end | 0x20) == 'e')
        end++;
    char held = *end;
    *end = '\0';
    struct number number;
    bool ok = number_parse(parser->at, &number);
    *end = held;
    if (!ok) return expected(parser, "a finite number");
    value->kind = IS_NUMBER;
    value->number = number.value;
    parser->at = end;
    return true;
}

static bool parse_value(struct parser *parser, int depth);

static bool parse_key(struct parser *parser, int depth) {
    if (*parser->at != '"') return expected(parser, "a key in quotes");
    if (!parse_value(parser, depth)) return false;
    skip_space(parser);
    if (*parser->at != ':') return expected(parser, "a colon");
    parser->at++;
    skip_space(parser);
    return true;
}

static bool parse_container(struct parser *parser, int depth) {
    if (depth > MOST_JSON_DEPTH)
        return reader_error_at(parser->reader, parser->line,
                               "nested deeper than the limit of %d levels", MOST_JSON_DEPTH);
    bool object = *parser->at++ == '{';
    char close = object ? '}' : ']';
    size_t self = parser->values->count;
    vector_push(parser->values,
                (struct json){.line = parser->line, .kind = object ? IS_OBJECT : IS_ARRAY});
    for (skip_space(parser); *parser->at != close; skip_space(parser)) {
        if ((object && !parse_key(parser, depth)) || !parse_value(parser, depth)) return false;
        skip_space(parser);
        if (*parser->at == close) break;
        if (*parser->at != ',') return expected(parser, object ? "a comma or }" : "a comma or ]");
        parser->at++;
    }
    parser->at++;
    parser->values->items[self].inside = parser->values->count - self - 1;
    return true;
}

static bool parse_value(struct parser *parser, int depth) {
    if (parser->values->count >= MOST_JSON_VALUES)
        return reader_error_at(parser->reader, parser->line,
                               "past the limit of %d JSON values; split the file",
                               MOST_JSON_VALUES);
    const char *at = parser->at;
    if (*at == '{' || *at == '[') return parse_container(parser, depth + 1);
    struct json value = {.line = parser->line};
    bool ok = *at == '"'                 ? parse_string(parser, &value)
              : is_digit(at[*at == '-']) ? parse_number(parser, &value)
                                         : parse_word(parser, &value);
    if (ok) vector_push(parser->values, value);
    return ok;
}

bool json_parse(struct reader *reader, char *start, json_values *values) {
    struct parser parser = {reader, values, start, (uint32_t)reader->lines.number};
    if (!parse_value(&parser, 0)) return false;
    // What is left of the last line comes next, under that line's number.
    reader->lines.next = parser.at;
    reader->lines.number = parser.line - 1;
    return true;
}
