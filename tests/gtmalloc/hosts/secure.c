/* Says whether it runs with raised privileges, and whether GTMALLOC_LIMIT was obeyed. */
#include "gtmalloc.h"

#include <stdio.h>
#include <sys/auxv.h>

int main(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    printf("secure %lu, limit %zu\n", getauxval(AT_SECURE), statistics.limit);
    return 0;
}
