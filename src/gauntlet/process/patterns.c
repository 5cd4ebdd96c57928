#include "process/patterns.h"

#include <string.h>

bool slice_next_line(struct slice *rest, struct slice *line) {
    if (!rest->size) return false;
    const char *newline = memchr(rest->data, '\n', rest->size);
    *line = (struct slice){rest->data, newline ? (size_t)(newline - rest->data) + 1 : rest->size};
    rest->data += line->size;
    rest->size -= line->size;
    return true;
}

bool pattern_compile(regex_t *pattern, const char *text, struct error *error) {
    // regcomp would take \d for the letter, and the pattern would quietly never match.
    for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] == 'd')
            return error_set(error, "`%s`: patterns are POSIX extended; write [0-9] for \\d", text);
    int code = regcomp(pattern, text, REG_EXTENDED);
    if (code == 0) return true;
    char reason[128];
    regerror(code, pattern, reason, sizeof reason);
    return error_set(error, "`%s` is not a POSIX extended pattern: %s", text, reason);
}

static bool search_line(const regex_t *pattern, const char *line, struct buffer *group) {
    bool found = false;
    regmatch_t match[2];
    for (const char *at = line; regexec(pattern, at, 2, match, at == line ? 0 : REG_NOTBOL) == 0;) {
        if (!group) return true;
        bool is_empty = match[0].rm_eo == match[0].rm_so;
        if (!is_empty || !found) {
            buffer_truncate(group, 0);
            if (match[1].rm_so >= 0)
                buffer_append(group, at + match[1].rm_so,
                              (size_t)(match[1].rm_eo - match[1].rm_so));
        }
        found = true;
        at += match[0].rm_eo;
        if (!*at) break;
        at += is_empty;
    }
    return found;
}

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r' || byte == '\0';
}

// Goes from the last line to the first, since the last match counts.
bool pattern_search(const regex_t *pattern, struct slice text, struct buffer *group) {
    struct buffer line = {0};
    bool found = false;
    for (size_t end = text.size; end > 0 && !found;) {
        if (ends_line(text.data[end - 1])) end--;
        if (end && text.data[end - 1] == '\r' && end < text.size && text.data[end] == '\n') end--;
        size_t start = end;
        while (start > 0 && !ends_line(text.data[start - 1])) start--;
        buffer_truncate(&line, 0);
        buffer_append(&line, text.data + start, end - start);
        found = search_line(pattern, buffer_text(&line), group);
        end = start;
    }
    buffer_free(&line);
    return found;
}

bool patterns_add(pattern_list *patterns, const char *text, struct error *error) {
    regex_t pattern;
    if (!pattern_compile(&pattern, text, error)) return false;
    vector_push(patterns, pattern);
    return true;
}

bool patterns_add_all(pattern_list *patterns, const string_list *texts, struct error *error) {
    vector_each(text, texts)
        if (!patterns_add(patterns, *text, error)) return false;
    return true;
}

void patterns_free(pattern_list *patterns) {
    vector_each(pattern, patterns) regfree(pattern);
    vector_free(patterns);
}
