#include "allocators/linked.h"

#include "base/text.h"
#include "process/binary.h"
#include "process/process.h"
#include "process/variables.h"

#include <dlfcn.h>
#include <sys/auxv.h>

// Reads lines such as "\tlibjemalloc.so.2 => /usr/lib/libjemalloc.so.2 (0x...)", in load order.
static bool first_malloc_is_not_libc(struct slice listing) {
    for (struct slice line; slice_next_line(&listing, &line);) {
        const char *start = memchr(line.data, '/', line.size);
        const char *end = memrchr(line.data, '(', line.size);
        if (!start || !end || end <= start) continue;
        char *path = xstrndup(start, (size_t)(end - start) - 1);
        bool serves = binary_inspect(path).defines_malloc;
        bool is_libc = text_starts_with(basename(path), "libc.so");
        free(path);
        if (serves) return !is_libc;
    }
    return false;
}

// The loader lists a program's libraries and runs none of their code.
static bool loads_allocator(char *program) {
    Dl_info loader;
    struct workspace workspace;
    struct error ignored; // whatever stops this will stop the race too, and be reported there
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    if (!dladdr((void *)getauxval(AT_BASE), &loader) || !workspace_open(&workspace, &ignored))
        return false;
    char *words[] = {(char *)loader.dli_fname, "--list", program};
    struct command command = command_of_words(words, COUNT_OF(words));
    string_list variables = variables_inherited();
    struct process process;
    struct process_setup setup = {.command = &command, .variables = &variables, .timeout = 10};
    if (process_start(&process, &workspace, &setup, &ignored) &&
        process_wait(&process, &workspace, NULL, &ignored))
        capture_map(&process.out, &ignored);
    bool loads = first_malloc_is_not_libc(process.out.text);
    process_end(&process);
    string_list_free(&variables);
    command_free(&command);
    workspace_close(&workspace);
    return loads;
}

bool command_links_allocator(const struct command *command) {
    char *name = command_program(command), *program = program_find(name, NULL);
    bool links = program && binary_inspect(program).has_loader && loads_allocator(program);
    free(program);
    free(name);
    return links;
}
