/* A few long medium blocks on their way from the threads that free them to those that need them.
 *
 * Where a pool of workers allocates buffers and another thread frees them, each worker's arena
 * would have a set of its own, all cold. Through here they share one set, which stays in the
 * processors' caches. It takes no lock, and any thread may call any of this.
 */
#pragma once

#include "base/lock.h"
#include "base/size_class.h"

/* Filling a shorter block costs too little beside a visit to lines that all threads share. */
static inline bool depot_is_for(size_t size) {
    return size >= 32 * KIB && size <= MEDIUM_MAX && !process_has_one_thread();
}

/* Takes a block in CHUNK_LIVE. If it is full, another block goes back to its arena. */
void depot_put(void *block);

/* A block that fits closely, or NULL. */
void *depot_take(size_t size);

/* Gives every block back to its arena. */
void depot_flush(void);

/* The answer may be a moment old. */
size_t depot_bytes(void);
