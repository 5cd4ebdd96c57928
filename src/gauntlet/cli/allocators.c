#include "base/text.h"
#include "cli/commands.h"
#include "proof/proof.h"

#include <stdio.h>

static void print_row(const char *name, const char *version, const char *place) {
    char *printable = text_printable(place);
    printf("%-18s %-8s %s\n", name, version, printable);
    free(printable);
}

static bool print_allocator(struct workspace *workspace, const struct allocator *allocator,
                            struct error *error) {
    struct error why;
    struct evidence evidence = {0};
    bool usable = allocator_check(allocator, &why);
    if (usable && !proof_of_allocator(workspace, allocator, &evidence, error)) return false;
    char *place = !usable || evidence.refusal
                      ? xformat("unusable: %s", usable ? evidence.refusal : why.text)
                  : allocator->path ? xstrdup(allocator->path)
                                    : xstrdup("nothing preloaded: the program's own choice");
    print_row(allocator->name, allocator->path && evidence.version ? evidence.version : "-", place);
    free(place);
    evidence_free(&evidence);
    return true;
}

static int list_allocators(const struct arguments *arguments, struct error *error) {
    struct workspace workspace;
    if (arguments->operands.count) error_format(error, "`gauntlet allocators` takes no arguments");
    if (arguments->operands.count || !workspace_open(&workspace, error)) return STATUS_USAGE;
    allocator_list known = allocators_known();
    struct buffer missing = {0};
    bool listed = true;
    print_row("NAME", "VERSION", "LIBRARY");
    vector_each(allocator, &known) {
        if (allocator->package)
            buffer_printf(&missing, " %s", allocator->package);
        else
            listed = listed && print_allocator(&workspace, allocator, error);
    }
    if (missing.length) printf("\nFor more, on Debian: apt install%s\n", missing.data);
    buffer_free(&missing);
    allocator_list_free(&known);
    workspace_close(&workspace);
    return listed ? STATUS_DONE : STATUS_USAGE;
}

const struct cli_command allocators_command = {
    .name = "allocators",
    .bit = FOR_ALLOCATORS,
    .summary = "lists the allocators found, with version and path",
    .usages = {""},
    .description = "Lists the allocators that -a can name. They are looked for beside the tool, in "
                   "LD_LIBRARY_PATH and in the system's library folders, and each is tried on an "
                   "empty program. Any other can be raced as -a NAME=PATH.\n\n"
                   "The classic ones are slow or fat by design, and run only when named; -a "
                   "classic names them all.",
    .examples = {{"Also those in a folder of your own",
                  "LD_LIBRARY_PATH=/opt/lib gauntlet allocators"}},
    .run = list_allocators,
};
