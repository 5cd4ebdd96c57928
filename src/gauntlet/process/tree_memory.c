#include "process/tree_memory.h"

#include <linux/kcmp.h>
#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FILE_BYTES = 8192 };

static const char *const resident_keys[PAGE_KINDS] = {"\nRssAnon:", "\nRssFile:", "\nRssShmem:"};
static const char *const share_keys[PAGE_KINDS] = {"\nPss_Anon:", "\nPss_File:", "\nPss_Shmem:"};

// The figure in kB that follows the key, in bytes; 0 if there is none.
static double bytes_after(const char *text, const char *key) {
    const char *at = strstr(text, key);
    return at ? (double)strtoull(at + strlen(key), NULL, 10) * 1024 : 0;
}

static struct tree_member *find_member(const struct tree_memory *tree, pid_t pid) {
    vector_each(member, &tree->members)
        if (member->info.pid == pid) return member;
    return NULL;
}

static const struct tree_member *find_again(const struct tree_memory *tree,
                                            const struct process_info *info) {
    const struct tree_member *member = find_member(tree, info->pid);
    return member && member->info.born == info->born ? member : NULL;
}

static double faults_of(const struct tree_member *member) {
    return member->info.minor_faults + member->info.major_faults;
}

static void read_resident(struct tree_member *member) {
    char status[FILE_BYTES] = "";
    if (!member->info.ended) process_file(member->info.pid, "status", status, sizeof status);
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        member->resident[kind] = bytes_after(status, resident_keys[kind]);
    member->peak = bytes_after(status, "\nVmHWM:");
}

// The most that a fork can have given it. An orphan's parent is no longer known.
static double inheritable(const struct tree_memory *tree, const struct tree_member *member) {
    const struct tree_member *parent = find_member(tree, member->info.parent);
    if (!member->info.forked) return 0;
    if (!parent || !parent->peak) return INFINITY;
    return fmax(parent->peak - parent->resident[PAGES_FILE], parent->resident[PAGES_ANONYMOUS]);
}

static void add_member(struct tree_memory *tree, const struct tree_memory *before,
                       const struct process_info *info) {
    const struct tree_member *known = find_again(before, info);
    bool same_program = known && known->info.forked == info->forked;
    struct tree_member member = same_program ? *known : (struct tree_member){0};
    member.info = *info;
    member.cpu = fmax(process_cpu_time(info), known ? known->cpu : 0);
    read_resident(&member);
    if (!same_program) member.counted_elsewhere = inheritable(tree, &member);
    member.counted_elsewhere = fmin(member.counted_elsewhere, member.resident[PAGES_ANONYMOUS]);
    tree->changed |= !same_program || known->info.ended != info->ended;
    tree->living += member.peak > 0;
    vector_push(&tree->members, member);
}

// Anonymous pages that came since the walk are the member's own; those of a file may be anyone's.
static double own_bytes(const struct tree_member *member, enum page_kind kind) {
    return kind == PAGES_ANONYMOUS ? member->resident[kind] - member->counted_elsewhere
                                   : fmin(member->walked_share[kind], member->resident[kind]);
}

static void add_up(struct tree_memory *tree) {
    double unshared = 0; // may have become a member's own since the walk
    double shared_data = 0;
    for (int kind = 0; kind < PAGE_KINDS; kind++) {
        double own = 0, most = 0, summed = 0;
        vector_each(member, &tree->members) {
            own += own_bytes(member, kind);
            most = fmax(most, member->resident[kind]);
            summed += member->resident[kind];
            if (kind != PAGES_ANONYMOUS)
                unshared += fmax(member->resident[kind] - member->walked_resident[kind], 0);
        }
        tree->total += fmax(own, most);
        tree->summed += summed;
        if (kind != PAGES_FILE) shared_data += summed - fmax(own, most);
    }
    vector_each(member, &tree->members) {
        // A write to a shared page copies it: a fault, which leaves the resident size as it was.
        unshared += (faults_of(member) - member->walked_faults) * getpagesize();
        tree->largest = fmax(tree->largest, member->peak);
    }
    tree->doubt = fmin(tree->summed - tree->total, tree->changed ? INFINITY : unshared);
    tree->data_doubt = fmin(tree->doubt, shared_data);
}

void tree_memory_update(struct tree_memory *tree, pid_t root,
                        void (*on_gone)(void *context, const struct tree_member *), void *context) {
    struct tree_memory before = *tree;
    *tree = (struct tree_memory){.changed = before.changed};
    size_t count;
    struct process_info *found = process_tree(root, &count);
    for (size_t i = 0; i < count; i++) add_member(tree, &before, &found[i]);
    free(found);
    vector_each(member, &before.members) {
        struct process_info missed;
        if (find_again(tree, &member->info)) continue;
        if (process_read(member->info.pid, &missed) && missed.born == member->info.born) {
            add_member(tree, &before, &missed);
            continue;
        }
        tree->changed = true;
        if (on_gone) on_gone(context, member);
    }
    tree_memory_free(&before);
    add_up(tree);
}

bool tree_member_borrows_memory(const struct tree_memory *tree, const struct tree_member *member) {
    const struct tree_member *parent = find_member(tree, member->info.parent);
    if (!member->info.forked || !parent) return false;
    long order = syscall(SYS_kcmp, member->info.pid, parent->info.pid, KCMP_VM, 0, 0);
    // Containers often forbid kcmp. A fork copies few mappings of files, so its count differs.
    return order >= 0 ? order == 0 : member->resident[PAGES_FILE] == parent->resident[PAGES_FILE];
}

static void walk_member(const struct tree_memory *tree, struct tree_member *member) {
    member->walked_faults = faults_of(member);
    memcpy(member->walked_resident, member->resident, sizeof member->resident);
    if (tree_member_borrows_memory(tree, member)) {
        member->counted_elsewhere = member->resident[PAGES_ANONYMOUS];
        return;
    }
    char rollup[FILE_BYTES];
    if (!process_file(member->info.pid, "smaps_rollup", rollup, sizeof rollup) ||
        !strstr(rollup, share_keys[PAGES_ANONYMOUS]))
        return;
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        member->walked_share[kind] = bytes_after(rollup, share_keys[kind]);
    member->counted_elsewhere =
        bytes_after(rollup, "\nAnonymous:") - member->walked_share[PAGES_ANONYMOUS];
}

void tree_memory_walk(struct tree_memory *tree) {
    vector_each(member, &tree->members) walk_member(tree, member);
    tree->changed = false;
}

void tree_memory_free(struct tree_memory *tree) {
    vector_free(&tree->members);
}

// Each processor keeps a batch of pages to itself: 32, or two for each processor if that is more.
double resident_step(void) {
    static double step;
    if (!step) step = fmax(32, 2 * (double)sysconf(_SC_NPROCESSORS_ONLN)) * getpagesize();
    return step;
}
