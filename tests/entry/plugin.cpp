// A plugin that trades blocks with its host, from its constructor on.
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <string>

extern "C" int whose() {
    return 2;
}

__attribute__((constructor)) static void start() {
    char *copy = strdup("from libc"), *longer = static_cast<char *>(realloc(copy, 5000));
    free(longer ? longer : copy);
}

// Takes a block of 100 bytes and a string from `new`, and replaces both.
extern "C" int trade(void **block, std::string **text) {
    if (malloc_usable_size(*block) < 100) return 0;
    free(*block);
    *block = calloc(10, 10);
    auto *longer = new std::string(**text + **text);
    delete *text;
    *text = longer;
    return whose();
}

extern "C" void overflow(std::size_t size) {
    char *block = static_cast<char *>(malloc(size));
    block[size] = 1;
    free(block);
}
