// Makes 1,400 blocks, 100 by each way to get one. With an argument, it then asks for too much.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <malloc.h>
#include <new>

struct alignas(128) Wide {
    char bytes[128];
};

template <class T>
static T *keep(T *block) {
    static const void *volatile sink;
    sink = block;
    if (!sink) std::abort();
    return block;
}

int main(int argc, char **) {
    for (int i = 0; i < 100; i++) {
        void *aligned = nullptr;
        if (posix_memalign(&aligned, 64, 9)) return 1;
        for (void *block :
             {aligned, malloc(9), calloc(3, 3), aligned_alloc(64, 64), memalign(64, 9), valloc(9),
              pvalloc(9), reallocarray(nullptr, 3, 3), static_cast<void *>(strdup("x")),
              static_cast<void *>(strndup("xy", 1))})
            free(keep(block));
        delete keep(new int);
        delete[] keep(new (std::nothrow) char[100]);
        delete keep(new Wide);
        delete[] keep(new (std::nothrow) Wide[2]);
    }
    try {
        volatile std::size_t too_much = SIZE_MAX / 4;
        if (argc > 1) return keep(::operator new(too_much)) != nullptr;
    } catch (const std::bad_alloc &) {
    }
    return 0;
}
