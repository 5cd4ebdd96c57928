/* A plugin whose malloc, under RTLD_DEEPBIND, is glibc's. */
#include <stdlib.h>

void *allocate(size_t size);

void *allocate(size_t size) {
    return malloc(size);
}
