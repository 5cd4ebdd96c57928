/* An allocator over glibc's that has its own strdup and reallocarray, as mimalloc does. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

__typeof__(malloc) __libc_malloc;
__typeof__(realloc) __libc_realloc;

void *malloc(size_t size) {
    return __libc_malloc(size);
}

void *reallocarray(void *block, size_t count, size_t size) {
    return __libc_realloc(block, count * size);
}

char *strdup(const char *text) {
    return memcpy(__libc_malloc(strlen(text) + 1), text, strlen(text) + 1);
}
