/* Loads that go on for long at one level. Whatever they cost must level off too. */
#include "patterns.h"

#include <malloc.h>

enum { BUFFERS = 32, RECORDS = 4096 };

/* Barely used buffers of SIZE to twice that are enlarged and freed. Returns the addresses that are
 * mapped at the end, in MiB. */
static double addresses_after_growing(const size_t *arguments) {
    char *buffers[BUFFERS] = {0};
    size_t size = arguments[1], last_size = arguments[2];
    uint64_t state = 3;
    for (size_t step = 0; step < arguments[3]; step++) {
        char **buffer = &buffers[draw(&state, arguments[0])];
        free(*buffer);
        *buffer = touched(size + draw(&state, size));
        *buffer = checked(realloc(*buffer, last_size + draw(&state, last_size)));
    }
    return status_mib("VmSize:");
}

/* Barely used buffers and small records are replaced, with a trim now and then. Returns what is
 * resident at the end, with the kernel's page tables, in MiB. */
static double trimmed_often(const size_t *arguments) {
    static char *buffers[BUFFERS], *records[RECORDS];
    uint64_t state = 3;
    for (size_t step = 0; step < arguments[2]; step++) {
        char **buffer = &buffers[draw(&state, BUFFERS)], **record = &records[draw(&state, RECORDS)];
        free(*buffer);
        *buffer = touched(arguments[0] + draw(&state, arguments[1] - arguments[0]));
        free(*record);
        *record = touched(16 + draw(&state, 1000));
        if (!draw(&state, 5)) malloc_trim(0);
    }
    return resident_mib() + status_mib("VmPTE:");
}

/* For each request an input buffer doubles, and an output buffer is made. Returns as above. */
static double trimmed_requests(const size_t *arguments) {
    for (size_t request = 0; request < arguments[2]; request++) {
        char *input = NULL;
        for (size_t size = PAGE; size <= arguments[0]; size *= 2)
            input = checked(realloc(input, size));
        char *output = touched(arguments[1]);
        free(input);
        free(output);
        malloc_trim(0);
    }
    return resident_mib() + status_mib("VmPTE:");
}

const struct pattern steady_patterns[] = {
    {"addresses-after-growing", "COUNT SIZE LAST_SIZE STEPS", addresses_after_growing},
    {"trimmed-often", "LEAST MOST STEPS", trimmed_often},
    {"trimmed-requests", "INPUT_SIZE OUTPUT_SIZE COUNT", trimmed_requests},
    {0},
};
