#include "arena/chain.h"

#include "base/os.h"

_Atomic uintptr_t chain_secret;

/* Every caller stores the same value. */
void chain_choose_secret(void) {
    if (!load_relaxed(&chain_secret))
        store_relaxed(&chain_secret, os_random() | (uintptr_t)1 << 63);
}

void chain_link_row(char *first, size_t count, size_t size, void *rest) {
    uintptr_t secret = load_relaxed(&chain_secret);
    char *block = first;
    for (; --count; block += size) {
        uintptr_t seal = (uintptr_t)(block + size) ^ (uintptr_t)block ^ secret;
        *(struct chained *)block = (struct chained){block + size, seal};
    }
    chain_link(block, rest);
}
