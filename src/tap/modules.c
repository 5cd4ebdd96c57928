#include "modules.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    while (*text) hash = mix(hash, (unsigned char)*text++);
    return hash | 1;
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

static uint64_t module_number(struct module *modules, const char *path) {
    uint64_t hash = hash_text(path);
    for (size_t i = 0; i < LEDGER_MODULES; i++) {
        size_t number = (hash / 2 + i) % LEDGER_MODULES;
        struct module *module = &modules[number];
        uint64_t present = module->hash;
        if (!present && atomic_compare_exchange_strong(&module->hash, &present, hash)) {
            memcpy(module->path, path, strnlen(path, sizeof module->path - 1));
            return number;
        }
        if (present == hash) return number;
    }
    return NO_MODULE;
}

void modules_describe(struct module modules[LEDGER_MODULES], const char *program,
                      const uintptr_t *addresses, size_t depth, uint64_t *frames) {
    const struct link_map *last = NULL;
    uint64_t module = NO_MODULE;
    for (size_t i = 0; i < depth; i++) {
        const struct link_map *object = object_at(addresses[i] - 1);
        if (object != last)
            module = object ? module_number(modules, *object->l_name ? object->l_name : program)
                            : NO_MODULE;
        last = object;
        uint64_t address = addresses[i] - (object ? object->l_addr : 0);
        frames[i] = module << MODULE_SHIFT | address % (1ULL << MODULE_SHIFT);
    }
}
