// What an ELF file says about itself.
#pragma once

#include <stdbool.h>

struct binary {
    int error; // the errno, if it could not be opened
    bool is_elf;
    bool is_native; // built for the machine that the tool was
    bool is_shared_object;
    bool has_loader; // a program without one is static
    bool defines_malloc, defines_new;
    char build_id[65]; // hexadecimal, or empty
};

struct binary binary_inspect(const char *path);
