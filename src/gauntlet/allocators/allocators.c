#include "allocators/allocators.h"

#include "base/text.h"
#include "process/binary.h"
#include "process/install.h"

#include <dlfcn.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <unistd.h>

static const struct peer {
    const char *name, *package;
    const char *stems[2]; // of its library's file name, the preferred first
} peers[] = {
    {"jemalloc", "libjemalloc2", {"libjemalloc.so"}},
    {"tcmalloc", "libtcmalloc-minimal4", {"libtcmalloc_minimal.so", "libtcmalloc.so"}},
    {"mimalloc", "libmimalloc2.0", {"libmimalloc.so"}},
    {"tbbmalloc", "libtbbmalloc2", {"libtbbmalloc_proxy.so"}},
    {"snmalloc", NULL, {"libsnmallocshim.so"}},
    {"rpmalloc", NULL, {"librpmalloc.so", "librpmallocwrap.so"}},
    {"hoard", NULL, {"libhoard.so"}},
    {"hardened_malloc", NULL, {"libhardened_malloc.so"}},
};

#define CLASSIC "classic"

static const char *libc_path(void) {
    Dl_info info;
    return dladdr((void *)gnu_get_libc_version, &info) ? info.dli_fname : "libc.so.6";
}

// LD_LIBRARY_PATH, then where libraries are installed by hand, then libc's own folder.
static string_list library_folders(void) {
    string_list folders = {0};
    const char *libc = libc_path(), *slash = strrchr(libc, '/'), *own = getenv("LD_LIBRARY_PATH");
    char *all = xformat("%s:/usr/local/lib:/usr/local/lib64:%.*s:/usr/lib64:/usr/lib",
                        own ? own : "", slash ? (int)(slash - libc) : 0, libc);
    for (char *rest = all, *folder; (folder = strsep(&rest, ":"));) {
        char *real = realpath(folder, NULL);
        if (real) vector_push(&folders, real);
    }
    free(all);
    return folders;
}

// Lists the files in `folder` that match, in order of name.
static string_list files_matching(const char *folder, const char *stem, const char *rest) {
    struct buffer pattern = {0};
    for (const char *at = folder; *at; at++)
        buffer_printf(&pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    buffer_printf(&pattern, "/%s%s", stem, rest);
    string_list paths = {0};
    glob_t found = {0};
    if (glob(pattern.data, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++) string_list_add(&paths, found.gl_pathv[i]);
    globfree(&found);
    buffer_free(&pattern);
    return paths;
}

static bool can_serve(char *path) {
    struct error ignored;
    return allocator_check(&(struct allocator){.path = path}, &ignored);
}

// The first library that can serve; failing that the first at all, so that its fault is named.
static struct allocator find_peer(const struct peer *peer, const string_list *folders) {
    struct allocator allocator = {.name = xstrdup(peer->name)};
    vector_each(folder, folders) {
        for (size_t i = 0; i < COUNT_OF(peer->stems) && peer->stems[i]; i++) {
            string_list paths = files_matching(*folder, peer->stems[i], "*");
            vector_each(path, &paths) {
                if (allocator.in_default) break;
                allocator.in_default = can_serve(*path);
                if (allocator.in_default || !allocator.path) string_set(&allocator.path, *path);
            }
            string_list_free(&paths);
        }
    }
    if (!allocator.path) allocator.package = peer->package;
    return allocator;
}

static void add_classics(allocator_list *list) {
    char *folder = install_path("lib/gauntlet");
    string_list paths = files_matching(folder, "lib" CLASSIC, "-*.so");
    vector_each(path, &paths) {
        const char *name = basename(*path) + strlen("lib");
        vector_push(list, (struct allocator){.name = xstrndup(name, strlen(name) - strlen(".so")),
                                             .path = xstrdup(*path)});
    }
    string_list_free(&paths);
    free(folder);
}

allocator_list allocators_known(void) {
    allocator_list list = {0};
    vector_push(&list, (struct allocator){.name = xstrdup("system"), .in_default = true});
    vector_push(&list, (struct allocator){.name = xstrdup("glibc"), .path = xstrdup(libc_path())});
    char *own = install_path(GTMALLOC_PART);
    vector_push(&list, (struct allocator){
                           .name = xstrdup("gtmalloc"), .path = own, .in_default = can_serve(own)});
    string_list folders = library_folders();
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        struct allocator peer = find_peer(&peers[i], &folders);
        if (peer.path || peer.package)
            vector_push(&list, peer);
        else
            allocator_free(&peer);
    }
    string_list_free(&folders);
    add_classics(&list);
    return list;
}

static bool unknown_name(const char *name, const allocator_list *known, struct error *error) {
    VECTOR(const char *) names = {0};
    vector_push(&names, CLASSIC);
    vector_each(allocator, known) vector_push(&names, allocator->name);
    const char *nearest = text_nearest(name, names.items, names.count);
    vector_free(&names);
    if (nearest && !text_equal(nearest, name))
        return error_set(error, "no allocator is called \"%s\"; did you mean %s?", name, nearest);
    return error_set(error,
                     "no allocator called \"%s\" was found; `gauntlet allocators` lists those "
                     "here, and NAME=PATH adds a library",
                     name);
}

static bool add_known(allocator_list *list, const char *name, const char *alias,
                      struct error *error) {
    allocator_list known = allocators_known();
    size_t before = list->count;
    bool wants_classics = !alias && text_equal(name, CLASSIC);
    vector_each(allocator, &known) {
        if (!text_equal(allocator->name, name) &&
            !(wants_classics && text_starts_with(allocator->name, CLASSIC "-")))
            continue;
        vector_push(list, allocator_copy(allocator));
        if (alias) string_set(&vector_last(list)->name, alias);
    }
    bool found = list->count > before || unknown_name(name, &known, error);
    allocator_list_free(&known);
    return found;
}

// Absolute, because the program may change its folder before it starts another.
static char *absolute_path(const char *path) {
    const char *home = getenv("HOME");
    if (home && text_starts_with(path, "~/")) return xformat("%s%s", home, path + 1);
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (text_starts_with(path, "./")) path += strlen("./");
    char *absolute = folder ? xformat("%s/%s", folder, path) : xstrdup(path);
    free(folder);
    return absolute;
}

// "libfoo.so.2" is called "foo".
static char *name_of_library(const char *path) {
    const char *name = basename(path);
    if (text_starts_with(name, "lib") && name[3] != '.') name += strlen("lib");
    const char *suffix = strstr(name, ".so");
    return xstrndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
}

bool allocators_add(allocator_list *list, const char *item, struct error *error) {
    const char *equals = strchr(item, '='), *target = equals ? equals + 1 : item;
    if (equals == item || !*target)
        return error_set(error, "\"%s\" is not an allocator; write NAME or NAME=PATH", item);
    char *alias = equals ? xstrndup(item, (size_t)(equals - item)) : NULL;
    if (strchr(target, '/') || strstr(target, ".so")) {
        vector_push(list, (struct allocator){.name = alias ? alias : name_of_library(target),
                                             .path = absolute_path(target)});
        return true;
    }
    bool added = add_known(list, target, alias, error);
    free(alias);
    return added;
}

bool allocator_check(const struct allocator *allocator, struct error *why) {
    const char *path = allocator->path;
    if (allocator->package)
        return error_set(why,
                         "its library is missing; install it (%s on Debian), or give its place as "
                         "NAME=PATH",
                         allocator->package);
    if (!path) return true;
    struct binary library = binary_inspect(path);
    if (library.error)
        return error_set(why, "its library %s is missing or unreadable (%s); check the path", path,
                         strerror(library.error));
    if (library.is_elf && !library.is_native)
        return error_set(why, "%s is built for another architecture; use a build for this one",
                         path);
    if (!library.is_shared_object)
        return error_set(why, "%s is not a shared library; name the allocator's .so file", path);
    return library.defines_malloc ||
           error_set(why, "%s exports no malloc; use a build that overrides the standard functions",
                     path);
}

const char *allocator_package(const struct allocator *allocator) {
    const char *path = allocator->path;
    if (!path || !(text_starts_with(path, "/usr/lib/") || text_starts_with(path, "/lib/")))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        if (text_starts_with(basename(path), peers[i].stems[0])) return peers[i].package;
    return text_starts_with(basename(path), "libc.so") ? "libc6" : NULL;
}

struct allocator allocator_copy(const struct allocator *allocator) {
    struct allocator copy = {.package = allocator->package, .in_default = allocator->in_default};
    string_set(&copy.name, allocator->name);
    string_set(&copy.path, allocator->path);
    return copy;
}

void allocator_free(struct allocator *allocator) {
    free(allocator->name);
    free(allocator->path);
}

void allocator_list_free(allocator_list *list) {
    vector_each(allocator, list) allocator_free(allocator);
    vector_free(list);
}

char *allocator_describe(const char *library, const char *version) {
    const char *file = basename(library);
    char *name = text_starts_with(file, "libc.so") ? xstrdup("glibc") : name_of_library(file);
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        if (text_starts_with(file, peers[i].stems[0])) string_set(&name, peers[i].name);
    char *description = xformat("%s%s%s", name, *version ? " " : "", version);
    free(name);
    return description;
}
