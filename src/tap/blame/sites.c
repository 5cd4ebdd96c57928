// Numbers call stacks, in a table that all processes share. There is no lock, since a process may
// be killed at any point: two that add one stack at once get an entry each, and the tool sums them.
#include "tap.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

// Once the table is crowded, new stacks keep only their inner frames, which repeat far more.
enum { CROWDED = LEDGER_STACKS * 3 / 4, SHORT_DEPTH = 4, INDEX_SIZE = 2 * LEDGER_STACKS };

// The same address is other code in another program.
static uint64_t image;

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    while (*text) hash = mix(hash, (unsigned char)*text++);
    return hash | 1;
}

void sites_start(void) {
    image = mix(hash_text(tap_program()), getauxval(AT_BASE));
}

static const struct link_map *object_at(uintptr_t address) {
    void *code = (void *)address; // NOLINT(performance-no-int-to-ptr): it came from a stack
#ifdef DLFO_STRUCT_HAS_EH_DBASE   // glibc 2.35, whose look-up takes no lock
    struct dl_find_object found;
    return _dl_find_object(code, &found) == 0 ? found.dlfo_link_map : NULL;
#else
    Dl_info info;
    void *object = NULL;
    return dladdr1(code, &info, &object, RTLD_DL_LINKMAP) ? object : NULL;
#endif
}

static uint64_t module_number(const struct link_map *object) {
    const char *path = *object->l_name ? object->l_name : tap_program();
    uint64_t hash = hash_text(path);
    for (size_t i = 0; i < LEDGER_MODULES; i++) {
        size_t number = (hash / 2 + i) % LEDGER_MODULES;
        struct module *module = &census->modules[number];
        uint64_t present = module->hash;
        if (!present && atomic_compare_exchange_strong(&module->hash, &present, hash)) {
            memcpy(module->path, path, strnlen(path, sizeof module->path - 1));
            return number;
        }
        if (present == hash) return number;
    }
    return NO_MODULE;
}

static void describe(struct stack *stack, const uintptr_t *frames, size_t depth) {
    const struct link_map *last = NULL;
    uint64_t module = NO_MODULE;
    for (size_t i = 0; i < depth; i++) {
        const struct link_map *object = object_at(frames[i] - 1);
        if (object != last) module = object ? module_number(object) : NO_MODULE;
        last = object;
        uint64_t address = frames[i] - (object ? object->l_addr : 0);
        stack->frames[i] = module << MODULE_SHIFT | address % (1ULL << MODULE_SHIFT);
    }
    stack->depth = (uint32_t)depth;
}

// 0 if the stack is new, and `limit` stacks have been added already.
static uint32_t find_or_add(const uintptr_t *frames, size_t depth, uint32_t limit) {
    uint64_t hash = image + unwind_watch_unloading();
    for (size_t i = 0; i < depth; i++) hash = mix(hash, frames[i]);
    hash |= 1;
    size_t place = hash / 2 % INDEX_SIZE;
    for (uint32_t number; (number = census->stack_index[place]); place = (place + 1) % INDEX_SIZE)
        if (census->stacks[number].hash == hash) return number;

    uint32_t number = census->stack_count < limit ? ++census->stack_count : limit;
    if (number >= limit) return 0;
    describe(&census->stacks[number], frames, depth);
    census->stacks[number].hash = hash;
    while (!atomic_compare_exchange_strong(&census->stack_index[place], &(uint32_t){0}, number))
        place = (place + 1) % INDEX_SIZE;
    return number;
}

uint32_t sites_find(const struct unwind_start *caller) {
    uintptr_t frames[STACK_DEPTH];
    size_t depth = unwind_stack(caller, frames, STACK_DEPTH);
    uint32_t number = find_or_add(frames, depth, CROWDED);
    if (number) return number;
    return find_or_add(frames, depth < SHORT_DEPTH ? depth : SHORT_DEPTH, LEDGER_STACKS);
}
