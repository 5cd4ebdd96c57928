#include "base/text.h"

#include "base/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool text_flush(struct text *text) {
    if (!text->error) text->error = os_write(text->fd, text->buffer, text->length);
    text->length = 0;
    return !text->error;
}

static void add_character(struct text *text, char character) {
    if (text->length == sizeof text->buffer) text_flush(text);
    text->buffer[text->length++] = character;
}

void text_add(struct text *text, const char *string) {
    while (*string) add_character(text, *string++);
}

void text_add_untrusted(struct text *text, const char *string, size_t length) {
    for (size_t i = 0; i < length && string[i]; i++) {
        bool is_control = (unsigned char)string[i] < ' ' || string[i] == '\177';
        add_character(text, (char)(is_control ? '?' : string[i]));
    }
}

static void add_digits(struct text *text, uint64_t number, unsigned base, unsigned width) {
    char digits[20];
    unsigned count = 0;
    do digits[count++] = "0123456789abcdef"[number % base];
    while (number /= base);
    for (; width > count; width--) add_character(text, ' ');
    while (count) add_character(text, digits[--count]);
}

void text_add_number(struct text *text, uint64_t number, unsigned width) {
    add_digits(text, number, 10, width);
}

void text_add_address(struct text *text, const void *address) {
    text_add(text, "0x");
    add_digits(text, (uintptr_t)address, 16, 0);
}

static struct {
    int fd; /* Positive if there is a copy. */
    struct stat identity;
} kept;

void text_keep_stderr(void) {
    enum { OUT_OF_THE_WAY = 200 };
    if (kept.fd <= 0) kept.fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (kept.fd > 0) fstat(kept.fd, &kept.identity);
}

int text_stderr(void) {
    /* A daemon may have closed the copy, and opened a file of its own under that number. */
    struct stat now;
    bool is_intact = kept.fd > 0 && fstat(kept.fd, &now) == 0 &&
                     now.st_dev == kept.identity.st_dev && now.st_ino == kept.identity.st_ino;
    return is_intact ? kept.fd : STDERR_FILENO;
}

static _Noreturn void die_about(const char *cause, const void *address) {
    struct text text = {.fd = STDERR_FILENO};
    text_add(&text, "gtmalloc: ");
    text_add(&text, cause);
    if (address) {
        text_add_address(&text, address);
        text_add(&text, "; `gauntlet run --check` shows where");
    }
    text_add(&text, "\n");
    text_flush(&text);
    abort();
}

void die_double_free(const void *block) {
    die_about("double free of ", block);
}

void die_not_a_block(const void *pointer) {
    die_about("double free or invalid pointer: ", pointer);
}

void die_overwritten(const void *block) {
    die_about("a freed block was overwritten or freed twice: ", block);
}

void die(const char *cause) {
    die_about(cause, NULL);
}
