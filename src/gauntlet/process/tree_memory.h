// The resident memory of several processes together, with a page that they share counted once.
//
// Each process's own figures are quick to read, but count shared pages in full. Only a walk of its
// page tables tells what it shares, and that takes about 10 ms for each GiB. So a walk is made now
// and then, and between walks whatever may be shared is taken to be: the total errs low, and
// `doubt` says by how much it may.
#pragma once

#include "base/vector.h"
#include "process/process_tree.h"

enum page_kind { PAGES_ANONYMOUS, PAGES_FILE, PAGES_SHARED_MEMORY, PAGE_KINDS };

// Sizes are in bytes.
struct tree_member {
    struct process_info info;
    double cpu; // its own, in seconds
    double resident[PAGE_KINDS], peak;
    double counted_elsewhere; // the anonymous bytes that other members answer for
    // At the last walk: its proportional share, its resident bytes and its faults.
    double walked_share[PAGE_KINDS], walked_resident[PAGE_KINDS], walked_faults;
};

// Zeroed, it is empty.
struct tree_memory {
    VECTOR(struct tree_member) members; // zombies too; parents first
    size_t living;
    bool changed;      // a member has come, gone or executed a program since the last walk
    double total;      // never less than that of any one member
    double doubt;      // the most that a walk could add to it
    double data_doubt; // the same without pages of files, which are mostly shared libraries
    double summed;     // with shared pages counted each time
    double largest;    // the highest peak of a member by itself
};

// Reads the descendants of `root` again. Calls `on_gone`, unless NULL, for each that is no more.
void tree_memory_update(struct tree_memory *tree, pid_t root,
                        void (*on_gone)(void *context, const struct tree_member *), void *context);

// Walks the members' page tables. Update the tree afterwards, for the total: a member that exits
// during the walk hands its share to the others, and must not be counted as well.
void tree_memory_walk(struct tree_memory *tree);

// Whether it is a child that lives in its parent's memory, as after vfork.
bool tree_member_borrows_memory(const struct tree_memory *tree, const struct tree_member *member);

void tree_memory_free(struct tree_memory *tree);

// The kernel's count of a process's resident memory may lag by this many bytes.
double resident_step(void);
