/* Buffered output that never allocates, and the messages that stop the program. */
#pragma once

#include "base/common.h"

/* Start with {.fd = ...}, and end with text_flush. */
struct text {
    int fd;
    int error; /* Of the first write that failed. */
    size_t length;
    char buffer[512];
};

void text_add(struct text *text, const char *string);
/* Adds up to `length` bytes that a user chose, with control characters as '?'. */
void text_add_untrusted(struct text *text, const char *string, size_t length);
/* Adds a decimal number, padded on the left to `width`. */
void text_add_number(struct text *text, uint64_t number, unsigned width);
void text_add_address(struct text *text, const void *address);
/* Returns whether everything so far was written. */
bool text_flush(struct text *text);

/* Many programs close stderr as they exit. This keeps a copy of it for text_stderr to return. */
void text_keep_stderr(void);
int text_stderr(void);

/* Each prints one line and aborts. */
_Noreturn COLD void die_double_free(const void *block);
_Noreturn COLD void die_not_a_block(const void *pointer);
_Noreturn COLD void die_overwritten(const void *block);
_Noreturn COLD void die(const char *cause);
