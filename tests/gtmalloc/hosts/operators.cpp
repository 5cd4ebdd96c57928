// Exercises all twenty operators, as a program or as a plugin, and prints what happens. The text
// must be the same with and without gtmalloc. REPLACES_BASIC and REPLACES_ALIGNED give the program
// operators of its own, which the other forms must then call.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <sys/resource.h>

namespace {

constexpr std::align_val_t wide{256};
int own_news, own_deletes, handler_calls;

struct Form {
    const char *name;
    void *(*make)(std::size_t size);
    void (*drop)(void *block, std::size_t size);
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments continue the word `operator`
#define FORM(make, drop)                                                                           \
    Form {                                                                                         \
#make ", " #drop,                                                                          \
            [](std::size_t size) { return operator make; }, [](void *block,                        \
                                                               [[maybe_unused]] std::size_t        \
                                                                   size) { operator drop; }        \
    }
// NOLINTEND(bugprone-macro-parentheses)

const Form forms[] = {
    FORM(new (size), delete (block)),
    FORM(new (size), delete (block, size)),
    FORM(new (size, std::nothrow), delete (block, std::nothrow)),
    FORM(new[](size), delete[](block)),
    FORM(new[](size), delete[](block, size)),
    FORM(new[](size, std::nothrow), delete[](block, std::nothrow)),
    FORM(new (size, wide), delete (block, wide)),
    FORM(new (size, wide), delete (block, size, wide)),
    FORM(new (size, wide, std::nothrow), delete (block, wide, std::nothrow)),
    FORM(new[](size, wide), delete[](block, wide)),
    FORM(new[](size, wide), delete[](block, size, wide)),
    FORM(new[](size, wide, std::nothrow), delete[](block, wide, std::nothrow)),
};
constexpr int first_aligned_form = 6;

struct FromHandler : std::bad_alloc {};

const char *attempt(const Form &form, std::size_t size) {
    try {
        void *block = form.make(size);
        if (!block) return "null";
        std::size_t alignment = &form - forms < first_aligned_form ? 16 : std::size_t(wide);
        bool aligned = reinterpret_cast<std::uintptr_t>(block) % alignment == 0;
        form.drop(block, size);
        return aligned ? "block" : "MISALIGNED";
    } catch (const FromHandler &) {
        return "the handler's exception";
    } catch (const std::bad_alloc &) {
        return "bad_alloc";
    }
}

void report(const char *title, std::size_t size, std::new_handler handler) {
    for (const Form &form : forms) {
        own_news = own_deletes = handler_calls = 0;
        std::set_new_handler(handler);
        const char *outcome = attempt(form, size);
        std::printf("%s: %s: %s; handler %d, own %d and %d\n", title, form.name, outcome,
                    handler_calls, own_news, own_deletes);
    }
    std::set_new_handler(nullptr);
}

void give_up_at_the_third_call() {
    if (++handler_calls == 3) std::set_new_handler(nullptr);
}

void throw_at_once() {
    handler_calls++;
    throw FromHandler();
}

void *hoard;

void hoard_all_memory() {
    for (std::size_t size = 1 << 20; size >= 16; size -= size > 1024 ? size / 2 : 16) {
        while (void *block = std::malloc(size)) {
            *static_cast<void **>(block) = hoard;
            hoard = block;
        }
    }
}

void release_the_hoard() {
    handler_calls++;
    while (void *block = hoard) {
        hoard = *static_cast<void **>(block);
        std::free(block);
    }
}

// Not even the search for the runtime's operator can allocate here.
void report_with_no_memory_at_all() {
    rlimit limit{64 << 20, 64 << 20};
    if (setrlimit(RLIMIT_AS, &limit) != 0) std::abort();
    hoard_all_memory();
    report("exhausted", 4096, nullptr);
    std::set_new_handler(release_the_hoard);
    std::printf("after the handler made room: %s\n", attempt(forms[0], 4096));
}

[[maybe_unused]] void *own_new(std::size_t size, std::size_t alignment) {
    own_news++;
    void *block;
    if (posix_memalign(&block, alignment, size) != 0) throw std::bad_alloc();
    return block;
}

[[maybe_unused]] void own_delete(void *block) {
    own_deletes++;
    std::free(block);
}

} // namespace

#ifdef REPLACES_BASIC
void *operator new(std::size_t size) {
    return own_new(size, 16);
}

void operator delete(void *block) noexcept {
    own_delete(block);
}
#endif

#ifdef REPLACES_ALIGNED
void *operator new(std::size_t size, std::align_val_t alignment) {
    return own_new(size, std::size_t(alignment));
}

void operator delete(void *block, std::align_val_t) noexcept {
    own_delete(block);
}
#endif

// A size near SIZE_MAX is asked for apart, since libstdc++ 12 itself gets it wrong.
extern "C" int plugin_main(int argc, char **) {
    if (argc > 1) {
        report("wrapping", SIZE_MAX - 8, nullptr);
        return 0;
    }
    const std::size_t hopeless = std::size_t(1) << 60;
    report("empty", 0, nullptr);
    report("small", 24, nullptr);
    report("large", 1 << 20, nullptr);
    report("hopeless", hopeless, nullptr);
    report("retried", hopeless, give_up_at_the_third_call);
    report("thrown", hopeless, throw_at_once);
    report_with_no_memory_at_all();
    return 0;
}

int main(int argc, char **argv) {
    return plugin_main(argc, argv);
}
