// A library for a program to link. By default it stands for an allocator that a preloaded one must
// wholly displace, so it stops the program if it is reached. With ONLY_OPERATORS it has a working
// operator new of its own, whose blocks no malloc may be asked about.
#include <cstdlib>
#include <cstring>
#include <new>

#ifdef ONLY_OPERATORS

alignas(16) static char pool[1 << 20];
static std::size_t used;

void *operator new(std::size_t size) {
    char *start = pool + used;
    used += 16 + (size + 15) / 16 * 16;
    return static_cast<char *>(std::memset(start, 0x70, 16)) + 16;
}

#else

extern "C" char *strdup(const char *) noexcept {
    std::abort();
}

// libstdc++ allocates as it starts, which shows that this is not the process's malloc.
extern "C" void *malloc(std::size_t) noexcept {
    std::abort();
}

void *operator new(std::size_t) {
    std::abort();
}

void *operator new[](std::size_t, const std::nothrow_t &) noexcept {
    std::abort();
}

void *operator new(std::size_t, std::align_val_t) {
    std::abort();
}

#endif

void operator delete(void *) noexcept {}
void operator delete(void *, std::size_t) noexcept {}
