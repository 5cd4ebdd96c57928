#include "check/state/modules.h"

#include "check/base/locks.h"
#include "check/base/mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The release that adds an entry pairs with the acquire of a search. */
static const struct module *_Atomic newest;
static struct store store;

static const struct link_map *loaded_at(void *address) {
#ifdef DLFO_STRUCT_HAS_EH_DBASE /* From glibc 2.35, and takes no lock. */
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
    Dl_info info;
    void *map;
    return dladdr1(address, &info, &map, RTLD_DL_LINKMAP) ? map : NULL;
#endif
}

/* The loader has no name for the program, and keeps a relative one as dlopen was given it. */
static const char *absolute_path(const char *name) {
    static char prefix[PATH_MAX];
    if (*name == '/') return name;
    int saved = errno;
    long length = *name ? syscall(SYS_getcwd, prefix, sizeof prefix)
                        : readlink("/proc/self/exe", prefix, sizeof prefix);
    /* That link goes with the first thread; this one is unknown to emulators. */
    if (length < 0 && !*name) length = readlink("/proc/thread-self/exe", prefix, sizeof prefix);
    errno = saved;
    char *path = length > 0 ? store_take(&store, (size_t)length + strlen(name) + 1) : NULL;
    if (!path) return *name ? name : program_invocation_name;
    memcpy(mempcpy(path, prefix, (size_t)length), name, strlen(name) + 1);
    if (*name) path[length - 1] = '/'; /* getcwd counts its NUL. */
    return path;
}

static const struct module *find(const struct link_map *map) {
    const struct module *module = atomic_load_explicit(&newest, memory_order_acquire);
    while (module && (module->bias != map->l_addr || strcmp(module->name, map->l_name) != 0))
        module = module->next;
    return module;
}

static const struct module *add(const struct link_map *map) {
    size_t length = strlen(map->l_name);
    struct module *module = store_take(&store, sizeof *module + length + 1);
    if (!module) return NULL;
    memcpy(module->name, map->l_name, length + 1);
    module->next = load_relaxed(&newest);
    module->bias = map->l_addr;
    module->path = absolute_path(module->name);
    atomic_store_explicit(&newest, module, memory_order_release);
    return module;
}

const struct module *module_at(uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder deals in numbers
    const struct link_map *map = loaded_at((void *)address);
    const struct module *module = map ? find(map) : NULL;
    if (module || !map) return module;
    take_lock(MODULES_LOCK);
    module = find(map);
    if (!module) module = add(map);
    drop_lock(MODULES_LOCK);
    return module;
}
