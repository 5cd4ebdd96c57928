/* A heap for each request: one call frees all of it, and a greedy request fails alone. */
#include <gtmalloc.h>
#include <stdbool.h>
#include <stdio.h>

struct item {
    struct item *next;
    char name[40];
};

static bool parse(gt_heap *heap, int count) {
    struct item *items = NULL;
    for (int i = 0; i < count; i++) {
        struct item *item = gt_heap_alloc(heap, sizeof *item);
        if (!item) return false; /* Nothing needs undoing. */
        snprintf(item->name, sizeof item->name, "item %d", i);
        item->next = items;
        items = item;
    }
    return true;
}

int main(void) {
    const int requests[] = {100, 100000, 50};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        gt_heap *heap = gt_heap_new();
        if (!heap) return 1;
        gt_heap_set_limit(heap, 1 << 20);
        bool served = parse(heap, requests[i]);
        printf("request of %d items: %s\n", requests[i], served ? "served" : "refused");
        gt_heap_destroy(heap);
    }
    return 0;
}
