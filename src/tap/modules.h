// Return addresses in a form that means the same in every process: the number of a file, over an
// address as that file has it. The table of files lies in a ledger that the tool reads.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEDGER_PATH_SIZE = 1024,
    LEDGER_MODULES = 1024,
    MODULE_SHIFT = 48,
    NO_MODULE = LEDGER_MODULES,
};

struct module {
    _Atomic uint64_t hash;
    char path[LEDGER_PATH_SIZE];
};

// The rest is for the taps.

static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

// Never 0.
uint64_t hash_text(const char *text);

// Turns `depth` return addresses into frames, and adds their files to the table. `program` is the
// running program's file. It takes no lock, since a process may be killed at any point.
void modules_describe(struct module modules[LEDGER_MODULES], const char *program,
                      const uintptr_t *addresses, size_t depth, uint64_t *frames);
