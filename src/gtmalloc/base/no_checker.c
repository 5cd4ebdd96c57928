#include "base/checker.h"

/* Weak for libc/archive.c, which looks out for a sanitizer here. */
__attribute__((weak)) void checker_before_mapping(void) {}

void checker_after_mapping(char *removed, size_t removed_bytes, char *added, size_t added_bytes) {
    (void)removed, (void)removed_bytes, (void)added, (void)added_bytes;
}

void checker_at_fork(enum fork_step step) {
    (void)step;
}

bool checker_at_signal(void) {
    return true;
}

void checker_note_context(void *context) {
    (void)context;
}
