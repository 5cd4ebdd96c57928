/* A wrapper of malloc that finds the real one through libc's handle, after it has started. */
#include <dlfcn.h>
#include <stdlib.h>

__typeof__(malloc) __libc_malloc;

static __typeof__(malloc) *real_malloc = __libc_malloc;

void *malloc(size_t size) {
    return real_malloc(size);
}

__attribute__((constructor)) static void start(void) {
    real_malloc = dlsym(dlopen("libc.so.6", RTLD_NOW), "malloc");
}
