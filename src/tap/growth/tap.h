// The library that `gauntlet growth` preloads in front of the allocator. It notes each live block,
// and leaves all accounting to the tool. It adds no thread, and nothing to a block.
//   calls.c    the allocator's entry points
//   attach.c   finds the ledger
//   blocks.c   the table of live blocks, in memory from storage.c
//   stacks.c   numbers call stacks
//   looks.c    asks the tool for a look at the moments that polling would miss
#pragma once

#include "layout.h"
#include "unwind/unwind.h"

#include <errno.h>
#include <sched.h>
#include <sys/types.h>

#define TAP_EXPORT __attribute__((visibility("default")))
#pragma GCC visibility push(hidden)

// Held for a few instructions, or to resize a table, and never across a call of the allocator.
static inline void lock(_Atomic bool *locked) {
    while (atomic_exchange_explicit(locked, true, memory_order_acquire)) {
        int saved_errno = errno;
        for (int spins = 0; atomic_load_explicit(locked, memory_order_relaxed); spins++)
            if (spins > 200) sched_yield();
        errno = saved_errno;
    }
}

static inline void unlock(_Atomic bool *locked) {
    atomic_store_explicit(locked, false, memory_order_release);
}

// attach.c

// Both are NULL in a process that is not followed.
extern struct growth_ledger *ledger;
extern struct growth_tables *tables;
extern char program_path[LEDGER_PATH_SIZE];
extern unsigned page_shift;

// `allocator` is the file whose malloc is behind the tap.
void attach(const char *allocator);
// As mmap, but past any library's wrapper, ours included.
void *map_directly(void *address, size_t size, int protection, int flags, int fd, off_t offset);

// storage.c

void storage_note_extent(const void *start, size_t size);
// Zeroed, and aligned to its size up to a page. The size is 1 << order. NULL if there is no memory.
void *storage_take(unsigned order);
void storage_give(void *memory, unsigned order);

// blocks.c: a block is known by the address of its header, if it has one.

// Replaces any block that starts there.
void blocks_add(uintptr_t start, size_t size, uint32_t stack);
// Call it before the allocator has the block back, and may hand it to another thread. Returns its
// size, or 0 if it is unknown.
size_t blocks_remove(uintptr_t start);
// A block stays live while realloc copies it. Its mark tells it from one that another thread gets
// at the same address before realloc has returned.
size_t blocks_mark(uintptr_t start);
void blocks_remove_marked(uintptr_t start);
// These pages are unmapped or newly mapped: they no longer count as having held blocks.
void blocks_forget_pages(uintptr_t start, size_t size);

// stacks.c

uint32_t stacks_find(const struct unwind_start *caller);

// looks.c

// May wait for a look, so call it with no lock held, and before a fall takes effect.
void looks_note_change(int64_t live_bytes);

#pragma GCC visibility pop
