#include "check/detect/libc_heap.h"

#include "check/base/mappings.h"
#include "check/state/modules.h"
#include "entry/redirect.h"

#include <malloc.h>

/* From libc's own table: libgtmalloc.so, if the program links it, comes between us and libc. */
static void *_Atomic libc_free, *_Atomic libc_usable_size, *_Atomic libc_mallinfo;

/* The first answer stands, since the table is redirected later. */
static void remember(void *_Atomic *function, const char *name) {
    if (!*function)
        atomic_compare_exchange_strong(function, &(void *){NULL}, redirect_libc_symbol(name));
}

void libc_heap_find(void) {
    remember(&libc_free, "free");
    remember(&libc_usable_size, "malloc_usable_size");
    remember(&libc_mallinfo, "mallinfo");
}

bool libc_heap_may_own(const void *pointer) {
    static _Atomic bool is_in_use;
    struct extent ours = mappings_next(pointer);
    if ((uintptr_t)pointer % MIN_ALIGNMENT || (ours.start && ours.start <= (const char *)pointer) ||
        module_at((uintptr_t)pointer))
        return false;
    if (is_in_use) return true;
    libc_heap_find();
    struct mallinfo (*describe)(void) = (struct mallinfo(*)(void))libc_mallinfo;
    if (describe && (describe().arena || describe().hblks)) is_in_use = true;
    return is_in_use;
}

void libc_heap_free(void *block) {
    ((void (*)(void *))libc_free)(block);
}

size_t libc_heap_usable_size(void *block) {
    return ((size_t(*)(void *))libc_usable_size)(block);
}
