/* Free blocks are linked through their first word, and sealed by their second.
 *
 * The seal depends on the link, the block's address and a secret. So an overwritten link is noticed
 * before it is followed, and a block that is freed while still sealed is being freed twice.
 */
#pragma once

#include "base/text.h"

/* Set before the first block exists. Its top bit is 1, so that no cleared block counts as sealed.
 */
extern HIDDEN _Atomic uintptr_t chain_secret;

struct chained {
    void *next;
    uintptr_t seal;
};

void chain_choose_secret(void);

ALWAYS_INLINE uintptr_t chain_key(const void *block) {
    return (uintptr_t)block ^ load_relaxed(&chain_secret);
}

ALWAYS_INLINE bool chain_is_sealed(const void *block) {
    const struct chained *chained = block;
    return (chained->seal ^ (uintptr_t)chained->next) == chain_key(block);
}

/* No address reaches a seal's top bits, so they tell most live blocks with no load of the link.
 * That load would stall if the program has just stored a few bytes there. */
ALWAYS_INLINE bool chain_may_be_sealed(const void *block, uintptr_t key) {
    return !((((const struct chained *)block)->seal ^ key) >> 48);
}

ALWAYS_INLINE void chain_link_with_key(void *block, void *next, uintptr_t key) {
    struct chained *chained = block;
    chained->seal = (uintptr_t)next ^ key;
    chained->next = next;
}

ALWAYS_INLINE void chain_link(void *block, void *next) {
    chain_link_with_key(block, next, chain_key(block));
}

ALWAYS_INLINE void *chain_next(const void *block) {
    if (unlikely(!chain_is_sealed(block))) die_overwritten(block);
    return ((const struct chained *)block)->next;
}

/* For a block that is being handed to the program. */
ALWAYS_INLINE void *chain_unseal(void *block) {
    ((struct chained *)block)->seal = 0;
    return block;
}

/* Links `count` neighbours in the order of their addresses, and the last of them to `rest`. */
void chain_link_row(char *first, size_t count, size_t size, void *rest);
