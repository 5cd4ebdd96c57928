/* A program's own malloc, which outranks a preloaded one. It counts its calls, and its free stops
 * the program if given a block that is not its own. It leaves the other entries to the libraries.
 */
#include "check.h"

#include <dlfcn.h>

struct header {
    _Alignas(16) size_t size;
};

static struct header memory[64 << 10];
static size_t used, frees;

static void *take(size_t size) {
    if (size > sizeof memory - (used + 2) * sizeof *memory) return NULL;
    struct header *header = &memory[used];
    used += 2 + size / sizeof *header;
    header->size = size;
    return header + 1;
}

void *malloc(size_t size) {
    return take(size);
}

void free(void *block) {
    CHECK(!block || (uintptr_t)block - (uintptr_t)memory < sizeof memory);
    frees += block != NULL;
}

void *calloc(size_t count, size_t size) {
    return take(count * size);
}

void *realloc(void *block, size_t size) {
    void *moved = take(size);
    size_t before = block ? ((struct header *)block)[-1].size : 0;
    if (moved && block) memcpy(moved, block, before < size ? before : size);
    free(block);
    return moved;
}

static void *find(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    CHECK(function);
    return function;
}

int main(void) {
    CHECK(dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL));
    static const char *const pairs[][2] = {
        {"_Znwm", "_ZdlPv"}, {"_Znam", "_ZdaPv"}, {"_Znwm", "free"}, {"malloc", "_ZdlPv"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        void *(*make)(size_t) = (void *(*)(size_t))find(pairs[i][0]);
        void (*drop)(void *) = (void (*)(void *))find(pairs[i][1]);
        size_t before = frees;
        for (int call = 0; call < 100; call++) drop(make(40));
        printf("%s and %s: %zu frees\n", pairs[i][0], pairs[i][1], frees - before);
    }
    free(reallocarray(strdup("text"), 10, 10));
    return 0;
}
