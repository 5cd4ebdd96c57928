#include "own_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

void *gtmalloc_symbol(const char *name) {
    void *library = dlopen("$ORIGIN/../libgtmalloc.so.0", RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (symbol) return symbol;
    fprintf(stderr, "cannot load %s from gtmalloc: %s\n", name, dlerror());
    _exit(1);
}
