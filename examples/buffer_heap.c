/* A heap in the caller's buffer, for code that may not make a system call or wait for a lock. */
#include <gtmalloc.h>
#include <stdio.h>

enum { MESSAGE_SIZE = 200 };

int main(void) {
    static char buffer[16384];
    gt_heap *heap = gt_heap_new_in(buffer, sizeof buffer);
    if (!heap) return 1;

    void *first = gt_heap_alloc(heap, MESSAGE_SIZE);
    int count = 1;
    while (gt_heap_alloc(heap, MESSAGE_SIZE)) count++;
    printf("%d messages fit\n", count);

    gt_heap_free(heap, first); /* Never free(): it knows nothing of the buffer. */
    if (gt_heap_alloc(heap, MESSAGE_SIZE)) puts("and one more once another is freed");
    return 0;
}
