// From an address in a program or library to its function, file and line.
#pragma once

#include "base/index.h"

struct place {
    char *function; // demangled; NULL if unknown
    char *file;     // NULL without debugging information
    int line;
};
typedef VECTOR(struct place) place_list;

// The binaries that have been opened so far. Zeroed, it is empty.
struct symbols {
    struct index paths;
    VECTOR(struct binary_symbols) binaries;
};

// What lies at `address`, which is as the ELF file has it: the address at run time less the load
// bias (dlpi_addr). For a return address, pass one less. Inlined functions come first, innermost
// first, and the real function last. Never empty, even if the binary cannot be read.
place_list symbols_find(struct symbols *symbols, const char *binary, uint64_t address);

void place_list_free(place_list *places);
void symbols_free(struct symbols *symbols);
