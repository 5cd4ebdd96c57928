/* The memory that the core and the checker have mapped. It is full of addresses of blocks, none of
 * which is the program's, so the search for leaks must leave it out. */
#pragma once

#include "base/common.h"

struct extent {
    char *start, *end;
};

/* Counts the library's own variables among them. */
void mappings_add_own_data(void);

/* The first of our mappings that ends after `address`, or an empty extent. */
struct extent mappings_next(const void *address);

/* Zeroed pages for the checker's own tables, or NULL. */
void *map_table(size_t bytes);
void unmap_table(void *table, size_t bytes);

/* Carves tables that are never freed into small pieces. Zeroed, it is empty. */
struct store {
    char *next;
    size_t left;
};

/* Zeroed and aligned to a word, or NULL. The caller keeps other threads off the store. */
void *store_take(struct store *store, size_t bytes);
