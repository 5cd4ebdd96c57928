/* Reading the program's memory as words, where some of it may be protected or past a file's end. */
#pragma once

#include "check/base/mappings.h"

struct scanner {
    /* `words` are those at `address`, or a copy of them. */
    void (*visit)(const uintptr_t *words, size_t count, const char *address, void *context);
    void *context;
};

/* Call once, before the first scan. False when memory has run out. */
bool scan_prepare(void);

/* Visits the aligned words that have been touched and can be read. `visit` may not scan. */
void scan(struct extent range, struct scanner scanner);
