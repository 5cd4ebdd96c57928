// Calls nest, as when an allocator's operator new calls its malloc. That needs no care: the outer
// call's note of a block replaces the inner one's, and the second release finds nothing.
#include "tap.h"

#include <link.h>
#include <sys/mman.h>

struct observation {
    bool is_noted;       // the call goes to the allocator, in a process that is followed
    bool is_own_mapping; // the block that it was given has a mapping to itself
    size_t old_size;
};

#include "entry/forward.h"

enum { LARGE_MOVE = 2 << 20 };

static enum { UNREADY, PASSING, NOTING } mode;
static struct extent_of_tap allocator; // the file that has the next malloc
static size_t (*usable_size)(void *);  // the allocator's, or NULL
static size_t header;                  // bytes before each block: only glibc's is known
static __typeof__(mmap) *next_mmap;

ENTRY_INLINE bool is_allocators(const void *function) {
    return (uintptr_t)function >= allocator.start && (uintptr_t)function < allocator.end;
}

static int find_allocator(struct dl_phdr_info *object, size_t size, void *path) {
    (void)size;
    allocator = (struct extent_of_tap){UINTPTR_MAX, 0};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type != PT_LOAD) continue;
        if (start < allocator.start) allocator.start = start;
        allocator.end = start + part->p_memsz;
    }
    *(const char **)path = object->dlpi_name;
    return is_allocators(entry_next.malloc);
}

// Other libraries' constructors allocate before ours runs, so the first call prepares the tap.
// No second thread exists by then: making one allocates.
static __attribute__((noinline)) void prepare(void) {
    static const char *path;
    int saved_errno = errno;
    mode = PASSING;
    if (!path) {
        entry_find_next();
        dl_iterate_phdr(find_allocator, &path);
        usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
        if (!is_allocators(usable_size)) usable_size = NULL;
        header = is_allocators(dlsym(RTLD_NEXT, "__libc_start_main")) ? sizeof(size_t) : 0;
        next_mmap = dlsym(RTLD_NEXT, "mmap");
    }
    if (environ) attach(path); // the loader may allocate before libc has set it
    mode = !environ ? UNREADY : tables ? NOTING : PASSING;
    errno = saved_errno;
}

static uint64_t allocations(void) {
    uint64_t count = 0;
    for (size_t i = 0; i < GROWTH_STRIPES; i++) count += tables->fresh.stripes[i].allocations;
    return count;
}

// A program's own malloc may be a wrapper that leads here after all.
__attribute__((constructor)) static void check_reach(void) {
    if (mode == UNREADY) prepare();
    if (!tables || ENTRY_IS_OURS(malloc)) return;
    void *(*volatile first_malloc)(size_t) = malloc;
    void (*volatile first_free)(void *) = free;
    uint64_t before = allocations();
    first_free(first_malloc(1));
    tables->bypassed = allocations() == before;
}

// glibc unmaps such a block itself, unseen. Only these have a second word of header.
ENTRY_INLINE bool has_own_mapping(void *block, size_t size) {
    return header && size >= SMALLEST_PAGE - 2 * header && usable_size(block) % 16 == 0;
}

// A derived function that is not the allocator's, such as libstdc++'s operator new, either calls
// malloc or has memory of its own.
ENTRY_INLINE struct observation observe_before(struct entry_call call, void *const *next) {
    if (__builtin_expect(mode == UNREADY, false)) prepare();
    struct observation before = {.is_noted =
                                     mode == NOTING && (!call.is_derived || is_allocators(*next))};
    if (!before.is_noted || !call.block) return before;
    uintptr_t start = (uintptr_t)call.block - header;
    unwind_watch_unloading();
    before.old_size = call.action == ENTRY_RESIZE ? blocks_mark(start) : blocks_remove(start);
    if (call.action == ENTRY_RESIZE && before.old_size >= LARGE_MOVE) tables->fresh.moves_begun++;
    before.is_own_mapping = has_own_mapping(call.block, before.old_size);
    if (before.is_own_mapping && call.action == ENTRY_RELEASE)
        blocks_forget_pages(start, before.old_size);
    return before;
}

// With its header and rounding. While it starts, tcmalloc allocates when it is asked, and says 0.
static inline size_t full_size(void *block, size_t asked_for) {
    static _Thread_local volatile bool asking;
    size_t size = 0;
    if (usable_size && !asking) {
        asking = true;
        size = usable_size(block);
        asking = false;
    }
    return size ? size + header : entry_round_up(asked_for, asked_for > 8 ? 16 : 8);
}

static void note_block(void *block, size_t size, const struct unwind_start *caller) {
    blocks_add((uintptr_t)block - header, full_size(block, size), stacks_find(caller));
}

ENTRY_INLINE void observe_after(struct entry_call call, struct observation before, void *block) {
    if (!before.is_noted || call.action == ENTRY_RELEASE) return;
    bool has_failed = !block && (call.size || call.error);
    uintptr_t start = (uintptr_t)call.block - header;
    if (before.is_own_mapping && !has_failed) blocks_forget_pages(start, before.old_size);
    if (block) note_block(block, call.size, &UNWIND_CALLER);
    // Only now, so that live memory does not seem to fall and rise again.
    if (before.old_size && !has_failed && block != call.block) blocks_remove_marked(start);
    if (before.old_size >= LARGE_MOVE) tables->fresh.moves_ended++;
}

// The program may map memory where the allocator has unmapped some.
TAP_EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    void *mapped = next_mmap ? next_mmap(address, size, protection, flags, fd, offset)
                             : map_directly(address, size, protection, flags, fd, offset);
    if (mapped != MAP_FAILED && mode == NOTING) blocks_forget_pages((uintptr_t)mapped, size);
    return mapped;
}

TAP_EXPORT __typeof__(mmap64) mmap64 ENTRY_ALIAS_OF(mmap);
