#include "check/detect/libc_heap.h"

#include "check/base/mappings.h"
#include "check/state/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <malloc.h>

/* By handle: libgtmalloc.so, if the program links it, comes between us and libc. */
static void *libc_function(const char *name) {
    int saved = errno;
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    void *function = libc ? dlsym(libc, name) : NULL;
    if (libc) dlclose(libc);
    errno = saved;
    return function;
}

bool libc_heap_may_own(const void *pointer) {
    static _Atomic bool is_in_use;
    struct extent ours = mappings_next(pointer);
    if ((uintptr_t)pointer % MIN_ALIGNMENT || (ours.start && ours.start <= (const char *)pointer) ||
        module_at((uintptr_t)pointer))
        return false;
    if (is_in_use) return true;
    struct mallinfo (*describe)(void) = (struct mallinfo(*)(void))libc_function("mallinfo");
    if (describe && (describe().arena || describe().hblks)) is_in_use = true;
    return is_in_use;
}

void libc_heap_free(void *block) {
    ((void (*)(void *))libc_function("free"))(block);
}

size_t libc_heap_usable_size(void *block) {
    return ((size_t(*)(void *))libc_function("malloc_usable_size"))(block);
}
