#include "tap.h"

// One entry point often calls another: operator new calls malloc. Each counts a block only if
// `events` stood still meanwhile, which needs no cleanup when the callee throws.
struct observation {
    uint64_t events;
    int64_t old_size;
    bool counts;
};

#define OBSERVE_DLOPEN tap_note_dlopen
#include "entry/forward.h"

static _Thread_local uint64_t events;
static enum { UNREADY, PREPARING, READY } state;
static bool reaches_tap; // else a derived function may deal in the blocks of the program's malloc
static size_t (*next_usable_size)(void *); // NULL unless it belongs to the allocator

// The allocator's own entry points. Another library's operator new may hand out blocks that the
// allocator cannot be asked about; those that it gets from malloc are counted there.
#define ONE(...) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
static void *allocators_functions[ENTRY_ALL(ONE)];
static size_t function_count;

const char *tap_object_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

static void prepare(void) {
    state = PREPARING;
    entry_find_next();
    const char *allocator = tap_object_of(entry_next.malloc);
#define NOTE_IF_ALLOCATORS(result, name, ...)                                                      \
    if (tap_object_of(entry_next.name) == allocator)                                               \
        allocators_functions[function_count++] = entry_next.name;
    ENTRY_ALL(NOTE_IF_ALLOCATORS)
    void *usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    if (tap_object_of(usable_size) == allocator) next_usable_size = usable_size;
    state = READY;
}

static bool is_allocators(const void *function) {
    for (size_t i = 0; i < function_count; i++)
        if (allocators_functions[i] == function) return true;
    return false;
}

static int64_t size_of(void *block) {
    // tcmalloc allocates when it is first asked.
    static _Thread_local volatile bool asking;
    if (!block || !next_usable_size || asking) return 0;
    asking = true;
    size_t size = next_usable_size(block);
    asking = false;
    return (int64_t)size;
}

ENTRY_INLINE struct observation observe_before(struct entry_call call, void *const *next) {
    if (state == UNREADY) prepare();
    bool counts = state == READY && (!call.is_derived || (reaches_tap && is_allocators(*next)));
    int64_t old_size = counts ? size_of(call.block) : 0;
    return (struct observation){.events = events, .old_size = old_size, .counts = counts};
}

ENTRY_INLINE void observe_after(struct entry_call call, struct observation before, void *block) {
    bool failed = call.error || (!block && call.action != ENTRY_RELEASE && call.size);
    if (!before.counts || events != before.events || failed) return;
    events++;
    if (block) tap_count_allocation();
    tap_count_live(size_of(block) - before.old_size);
}

bool tap_sees_malloc(void) {
    void *(*first_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*first_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    uint64_t before = events;
    void *block = first_malloc(1);
    reaches_tap = events != before;
    first_free(block);
    return reaches_tap;
}
