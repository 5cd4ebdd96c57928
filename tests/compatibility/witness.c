/* Preloaded after gtmalloc, this logs each program whose malloc is really gtmalloc's. */
#include "gtmalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t in_use(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return statistics.in_use.now;
}

__attribute__((constructor)) static void testify(void) {
    int saved = errno;
    const char *path = getenv("WITNESS_LOG");
    size_t before = in_use();
    void *volatile block = malloc(100);
    int log = path && in_use() > before ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    free(block);
    if (log >= 0) {
        dprintf(log, "%s\n", program_invocation_short_name);
        close(log);
    }
    errno = saved;
}
