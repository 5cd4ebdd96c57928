/* Free blocks are linked through their first word. */
#pragma once

static inline void *chain_next(const void *block) {
    return *(void *const *)block;
}

static inline void chain_link(void *block, void *next) {
    *(void **)block = next;
}
