// host MODE: loads libentry-plugin.so, which only its RUNPATH leads to.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <string>

extern "C" int whose() {
    return 1;
}

template <class Function>
static Function *find(void *library, const char *name) {
    void *symbol = library ? dlsym(library, name) : nullptr;
    if (!symbol) {
        std::fprintf(stderr, "%s\n", dlerror());
        std::exit(1);
    }
    return reinterpret_cast<Function *>(symbol);
}

// As a foreign function interface does.
static int call_through_handles() {
    for (const char *file : {"libc.so.6", "libm.so.6"}) {
        void *library = dlopen(file, RTLD_NOW);
        find<void(void *)>(library, "free")(find<char *(const char *)>(library, "strdup")("text"));
        free(find<void *(size_t)>(library, "malloc")(100));
    }
    return 0;
}

int main(int, char **argv) {
    void *(*volatile allocate)(size_t) = malloc; // without -pie, this is a stub of the program's
    const std::string mode = argv[1];
    if (mode == "handles") return call_through_handles();
    const char *file = "libentry-plugin.so";
    int flags = RTLD_DEEPBIND | (mode == "lazy" ? RTLD_LAZY : RTLD_NOW);
    void *plugin = mode == "dlmopen" ? dlmopen(LM_ID_BASE, file, flags) : dlopen(file, flags);
    if (mode == "overflow") find<void(size_t)>(plugin, "overflow")(24);
    auto *trade = find<int(void **, std::string **)>(plugin, "trade");
    for (int i = 0; i < 1000; i++) {
        void *block = allocate(100);
        auto *text = new std::string(40, 'x');
        if (trade(&block, &text) != 2 || text->size() != 80) std::abort();
        free(block);
        delete text;
    }
    return 0;
}
