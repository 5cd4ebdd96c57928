#include "base/file.h"
#include "base/text.h"
#include "settings/ask.h"

#include <sys/stat.h>

static struct buffer contents_of(const char *path, size_t most_bytes) {
    struct buffer contents = {0};
    struct stat status;
    struct error ignored; // a file that cannot be read mentions nothing
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size <= most_bytes && !text_equal(path, "-"))
        file_read(path, most_bytes, &contents, &ignored);
    return contents;
}

bool file_mentions(const char *path, const char *text, size_t most_bytes) {
    struct buffer contents = contents_of(path, most_bytes);
    bool found = memmem(buffer_text(&contents), contents.length, text, strlen(text)) != NULL;
    buffer_free(&contents);
    return found;
}

#define LARGEST_CODE ((size_t)1 << 30)

// The loader prints lines such as "\tlibm.so.6 => /lib/libm.so.6 (0x...)", and runs no code.
bool code_mentions(const struct asking *asking, const char *path, const char *text) {
    if (file_mentions(path, text, LARGEST_CODE)) return true;
    char *answer = ask_loader(asking, (const char *[]){"--list", path, NULL});
    struct facts libraries = answer_facts(answer, "", " => ");
    bool found = false;
    vector_each(place, &libraries.values) {
        char *address = strrchr(*place, ' ');
        if (address) *address = '\0';
        found = found || file_mentions(*place, text, LARGEST_CODE);
    }
    facts_free(&libraries);
    free(answer);
    return found;
}

void file_strings(const char *path, const char *prefix, struct facts *strings) {
    struct buffer contents = contents_of(path, LARGEST_CODE);
    const char *at = buffer_text(&contents), *end = at + contents.length;
    for (; at < end; at += strlen(at) + 1)
        if (text_starts_with(at, prefix)) facts_set(strings, at + strlen(prefix), "");
    buffer_free(&contents);
}
