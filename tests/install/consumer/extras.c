// Uses the installed header. Like its neighbours, it takes 8 MiB from malloc.
#include <gtmalloc.h>
#include <stdlib.h>

int main(void) {
    size_t size = 8 << 20;
    void *block = malloc(size);
    size_t usable = gt_usable_size(block);
    free(block);
    return usable < size;
}
