// An ordered list of keys and values, such as a machine's environment. Zeroed, it is empty.
#pragma once

#include "base/alloc.h"
#include "base/index.h"

struct facts {
    struct index keys;
    string_list values; // in the order of the keys
};

// Adds the key, or replaces its value. Both are copied.
void facts_set(struct facts *facts, const char *key, const char *value);
void facts_setf(struct facts *facts, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
// NULL if the key is absent.
const char *facts_get(const struct facts *facts, const char *key);
// Adds those of `from` that `into` lacks.
void facts_fill(struct facts *into, const struct facts *from);
void facts_free(struct facts *facts);

static inline size_t facts_count(const struct facts *facts) {
    return facts->values.count;
}

static inline const char *facts_key(const struct facts *facts, size_t number) {
    return index_key(&facts->keys, number);
}

static inline const char *facts_value(const struct facts *facts, size_t number) {
    return facts->values.items[number];
}

// Keys of an environment that the tool itself interprets. Any other is only kept and shown.
#define FACT_HOST "host"
#define FACT_BOOT "boot-id" // equal for runs made in one boot
#define FACT_KERNEL "kernel"
#define FACT_CMDLINE "kernel-cmdline"
#define FACT_CPU "cpu"
#define FACT_MHZ "cpu-mhz"
#define FACT_LIBC "libc"
#define FACT_HUGE_PAGES "huge-pages"
#define FACT_GOVERNOR "governor"
#define FACT_VIRTUALISATION "virtualisation"

// Keys of a variant's details.
#define DETAIL_COMMAND "command"
#define DETAIL_ALLOCATOR "allocator"
#define DETAIL_LIBRARY "library" // the path of the library that was preloaded
#define DETAIL_VERSION "version"
#define DETAIL_BUILD_ID "build-id"
#define DETAIL_COMMIT "commit" // of its git revision
#define DETAIL_FILE "file"     // the path that the variant was named after
