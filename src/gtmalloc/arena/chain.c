#include "arena/chain.h"

#include "base/os.h"

_Atomic uintptr_t chain_secret;

/* Every caller stores the same value. Few words of real data start with these four bits. */
void chain_choose_secret(void) {
    if (!load_relaxed(&chain_secret))
        store_relaxed(&chain_secret, os_random() >> 4 | (uintptr_t)0x9 << 60);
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
