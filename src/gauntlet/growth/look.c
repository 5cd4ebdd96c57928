#include "growth/look.h"

#include "base/index.h"
#include "base/text.h"
#include "growth/heap.h"
#include "process/tree_memory.h"
#include "proof/proof.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_HOLDINGS = 4096 };
#define SMALL_PROCESS 0x1p22 // bytes: one that comes or goes unseen does not spoil a look

// The pages of files that processes map privately. Those of one range are mostly the same pages, so
// the largest figure stands for all.
struct file_pages {
    struct index ranges;
    VECTOR(double) largest;
};

struct survey {
    struct observer *observer;
    struct look look;
    struct file_pages files;
    double largest;
};

static double new_file_bytes(struct file_pages *files, const struct mapping *mapping) {
    size_t number = index_add_bytes(&files->ranges, &mapping->file, sizeof mapping->file);
    if (number == files->largest.count) vector_push(&files->largest, 0);
    double added = fmax(mapping->resident - mapping->anonymous - files->largest.items[number], 0);
    files->largest.items[number] += added;
    return added;
}

// All but the anonymous mappings of a process whose heap can be read.
static void add_other_mappings(struct survey *survey, const mapping_list *mappings,
                               const struct heap *heap) {
    vector_each(mapping, mappings) {
        if (heap && heap_is_taps(heap, mapping))
            survey->look.instrument += mapping->proportional;
        else if (mapping->file.inode == survey->observer->ledger_inode && mapping->is_shared)
            continue;
        else if (mapping->is_shared)
            look_add_outside(&survey->look, OUTSIDE_SHARED, mapping->proportional);
        else if (mapping->file.inode)
            look_add_outside(&survey->look, OUTSIDE_FILES,
                             new_file_bytes(&survey->files, mapping) +
                                 fmin(mapping->anonymous, mapping->proportional));
        else if (!heap)
            look_add_outside(&survey->look, OUTSIDE_UNFOLLOWED, mapping->proportional);
    }
}

// 0 if the process has not mapped the ledger.
static uintptr_t tables_address(const struct observer *observer, const mapping_list *mappings) {
    vector_each(mapping, mappings) {
        if (mapping->is_shared && mapping->file.inode == observer->ledger_inode &&
            mapping->end - mapping->start == sizeof(struct growth_ledger))
            return mapping->end;
    }
    return 0;
}

// `failure` is the errno of reading it, or 0.
static char *obstacle_of(const struct tree_member *member, bool is_bypassed, int failure) {
    char link[32], program[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", member->info.pid);
    const char *name =
        readlink(link, program, sizeof program - 1) > 0 ? program : member->info.name;
    struct error why;
    if (is_bypassed)
        return xformat("%s has its own malloc, whose calls no preload can see; build it without",
                       name);
    if (*program && !program_takes_preload(program, &why)) return xstrdup(why.text);
    if (failure)
        return xformat("the memory of %s may not be read (%s): it is setuid or not dumpable, or "
                       "the system forbids ptrace; use a copy without privileges, or run as root",
                       name, strerror(failure));
    return xformat("the preload did not reach %s: what started it dropped LD_PRELOAD or %s, or "
                   "changed the user or the root folder; run it directly",
                   name, GROWTH_VARIABLE);
}

static double resident_of(const struct tree_member *member) {
    return member->resident[PAGES_ANONYMOUS] + member->resident[PAGES_FILE] +
           member->resident[PAGES_SHARED_MEMORY];
}

static void add_followed(struct survey *survey, const struct tree_member *member,
                         const mapping_list *mappings, struct heap *heap) {
    struct observer *observer = survey->observer;
    const struct growth_tables *tables = heap_tables(heap);
    heap_account(heap, mappings, &survey->look, observer->sums);
    for (size_t i = 0; i < GROWTH_STRIPES; i++)
        survey->look.allocations += (double)tables->fresh.stripes[i].allocations;
    survey->look.followed++;
    survey->look.ending |= tables->fresh.ending;
    observer->incomplete |= tables->incomplete;
    if (resident_of(member) <= observer->largest_followed) return;
    observer->largest_followed = resident_of(member);
    string_set(&observer->allocator, tables->allocator);
}

static bool still_has_memory(pid_t pid) {
    char statm[128];
    return process_file(pid, "statm", statm, sizeof statm) && !text_starts_with(statm, "0 ");
}

static void add_process(struct survey *survey, const struct tree_member *member) {
    struct observer *observer = survey->observer;
    struct look *look = &survey->look;
    pid_t pid = member->info.pid;
    double resident = resident_of(member);
    mapping_list mappings = {0};
    int failure = mappings_read(pid, &mappings) ? 0 : errno;
    uintptr_t tables = tables_address(observer, &mappings);
    struct heap *heap = tables ? heap_open(pid, tables) : NULL;
    if (tables && !heap) failure = errno;
    bool is_bypassed = heap && heap_tables(heap)->bypassed;
    if (heap && !is_bypassed) add_followed(survey, member, &mappings, heap);
    add_other_mappings(survey, &mappings, is_bypassed ? NULL : heap);
    if (failure && !mappings.count) look_add_outside(look, OUTSIDE_UNFOLLOWED, resident);

    if (!still_has_memory(pid)) {
        look->is_torn |= resident > SMALL_PROCESS;
    } else if ((!heap || is_bypassed) && resident > observer->largest_unfollowed) {
        observer->largest_unfollowed = resident;
        free(observer->obstacle);
        observer->obstacle = obstacle_of(member, is_bypassed, failure);
    }
    look->processes++;
    look->cpu += member->cpu;
    if (resident > survey->largest) look->largest = pid;
    survey->largest = fmax(survey->largest, resident);
    heap_close(heap);
    vector_free(&mappings);
}

static int by_falling_weight(const void *one, const void *other) {
    const struct holding *a = one, *b = other;
    return (a->live + a->pinned < b->live + b->pinned) -
           (a->live + a->pinned > b->live + b->pinned);
}

// Leaves the sums zeroed for the next look.
static void collect_holdings(struct observer *observer, struct look *look) {
    for (uint32_t stack = 0; stack <= observer->ledger->stack_count && stack < GROWTH_STACKS;
         stack++) {
        struct stack_sums *sums = &observer->sums[stack];
        if (sums->blocks <= 0) continue;
        look->blocks += sums->blocks;
        vector_push(&look->holdings, (struct holding){stack, (float)sums->live, (float)sums->pinned,
                                                      (float)sums->blocks});
        *sums = (struct stack_sums){0};
    }
    if (look->holdings.count <= MOST_HOLDINGS) return;
    qsort(look->holdings.items, look->holdings.count, sizeof(struct holding), by_falling_weight);
    look->holdings.count = look->holdings.capacity = MOST_HOLDINGS;
    look->holdings.items =
        xreallocarray(look->holdings.items, MOST_HOLDINGS, sizeof(struct holding));
}

// The launcher works in a child of its own, and the command is below that.
static pid_t reaper_of(pid_t launcher) {
    size_t count;
    struct process_info *below = process_tree(launcher, &count);
    pid_t reaper = count ? below->pid : 0;
    free(below);
    return reaper;
}

struct look look_take(struct observer *observer, pid_t launcher) {
    struct survey survey = {.observer = observer};
    if (!observer->reaper) observer->reaper = reaper_of(launcher);
    if (!observer->reaper) return survey.look;
    if (!observer->sums) observer->sums = xcalloc(GROWTH_STACKS, sizeof *observer->sums);
    struct tree_memory tree = {0};
    tree_memory_update(&tree, observer->reaper, NULL, NULL);
    vector_each(member, &tree.members) {
        // A first child that has executed nothing yet is still the launcher.
        bool is_launcher = member->info.forked && !observer->ledger->first_pid &&
                           member->info.parent == observer->reaper &&
                           text_starts_with(member->info.name, "gauntlet-launch");
        if (resident_of(member) > 0 && !is_launcher && !tree_member_borrows_memory(&tree, member))
            add_process(&survey, member);
    }
    // A fork or an exit meanwhile changes who has which share of a page.
    if (survey.look.shared > SMALL_PROCESS) {
        tree.changed = false;
        tree_memory_update(&tree, observer->reaper, NULL, NULL);
        survey.look.is_torn |= tree.changed;
    }
    collect_holdings(observer, &survey.look);
    tree_memory_free(&tree);
    index_free(&survey.files.ranges);
    vector_free(&survey.files.largest);
    return survey.look;
}

void look_free(struct look *look) {
    vector_free(&look->holdings);
}

void observer_free(struct observer *observer) {
    free(observer->allocator);
    free(observer->obstacle);
    free(observer->sums);
}
