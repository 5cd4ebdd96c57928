/* A pool of scratch objects that stay built: each keeps its buffer from one use to the next. */
#include <gtmalloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 4096 };

struct scratch {
    char *text;
    int length;
};

static int construct(void *object, void *built) {
    struct scratch *scratch = object;
    *scratch = (struct scratch){malloc(CAPACITY), 0};
    ++*(int *)built;
    return scratch->text ? 0 : -1;
}

static void reset(void *object, void *built) {
    (void)built;
    ((struct scratch *)object)->length = 0;
}

static void destruct(void *object, void *built) {
    (void)built;
    free(((struct scratch *)object)->text);
}

int main(void) {
    int built = 0, lines = 0;
    gt_pool *pool = gt_pool_new_with(&(gt_pool_options){.size = sizeof(struct scratch),
                                                        .max_idle = 8,
                                                        .construct = construct,
                                                        .reset = reset,
                                                        .destruct = destruct,
                                                        .context = &built});
    if (!pool) return 1;
    for (; lines < 10000; lines++) {
        struct scratch *line = gt_pool_alloc(pool), *field = gt_pool_alloc(pool);
        if (!line || !field) return 1;
        field->length = snprintf(field->text, CAPACITY, "%x", (unsigned)lines);
        line->length = snprintf(line->text, CAPACITY, "id=%s", field->text);
        gt_pool_free(pool, field);
        gt_pool_free(pool, line);
    }
    printf("%d lines took %d buffers\n", lines, built);
    gt_pool_destroy(pool);
    return 0;
}
