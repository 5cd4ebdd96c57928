// From an address in a program or library to its function, file and line.
#pragma once

#include "base/index.h"

#include <stdbool.h>

// What debugging information says of a function's type; all false without it.
struct signature {
    bool is_known, has_parameters;
    bool returns_bytes; // a pointer to void or char
    bool takes_size;    // a size_t; or, if it returns a string, a string
};

struct place {
    char *function; // demangled; NULL if unknown
    char *file;     // NULL without debugging information
    int line;
    struct signature signature;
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
