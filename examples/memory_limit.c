/* A cache that gives way when the process reaches its limit, and the statistics afterwards. */
#include <gtmalloc.h>
#include <stdio.h>

struct page {
    struct page *next;
    char text[100000];
};

struct cache {
    struct page *pages;
    int emptied;
};

static void empty_cache(size_t wanted, void *context) {
    (void)wanted;
    struct cache *cache = context;
    for (struct page *page; (page = cache->pages); gt_free(page)) cache->pages = page->next;
    cache->emptied++;
}

int main(void) {
    static struct cache cache;
    gt_set_limit(8 << 20); /* Or run with GTMALLOC_LIMIT=8M. */
    gt_set_limit_handler(empty_cache, &cache);

    int made = 0;
    for (struct page *page; made < 200 && (page = gt_malloc(sizeof *page)); made++) {
        page->next = cache.pages;
        cache.pages = page;
    }
    printf("made %d pages, and emptied the cache %d times\n", made, cache.emptied);
    fflush(stdout);
    return gt_stats_print(1, GT_STATS_JSON);
}
