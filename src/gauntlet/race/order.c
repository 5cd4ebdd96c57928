#include "race/order.h"

#include "base/alloc.h"
#include "base/random.h"

#include <stdlib.h>

static size_t *shuffled(struct random *random, size_t count) {
    size_t *items = xcalloc(count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(random, i + 1);
        items[i] = items[other];
        items[other] = i;
    }
    return items;
}

void order_of_round(uint64_t seed, size_t round, size_t *order, size_t count) {
    if (!count) return;
    struct random of_seed = {seed}, of_block = {round / count};
    struct random random = {random_next(&of_seed) + 3 * random_next(&of_block)};
    size_t *names = shuffled(&random, count), *rows = shuffled(&random, count);
    for (size_t place = 0; place < count; place++) {
        size_t step = place % 2 ? (place + 1) / 2 : count - place / 2; // 0, 1, -1, 2, -2...
        order[place] = names[(rows[round % count] + step) % count];
    }
    free(rows);
    free(names);
}
