/* Call stacks, cheap enough to take at every malloc, from code that has no frame pointers.
 *
 * On x86-64, the rule that leads from a return address to its caller's frame is worked out once
 * from .eh_frame, and cached. Other machines, and stacks with unusual frames such as a signal's,
 * use libgcc's unwinder. Nothing here allocates, and any thread may call it at any time.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The registers that a function's caller will have when the call returns. */
struct unwind_start {
    uintptr_t pc;
    const uintptr_t *sp, *fp;
};

/* Use it in the function whose caller is to be the first frame. */
#ifdef __x86_64__
#define UNWIND_CALLER                                                                              \
    ((struct unwind_start){(uintptr_t)__builtin_return_address(0),                                 \
                           (const uintptr_t *)__builtin_frame_address(0) + 2,                      \
                           *(const uintptr_t *const *)__builtin_frame_address(0)})
#else
#define UNWIND_CALLER ((struct unwind_start){.pc = (uintptr_t)__builtin_return_address(0)})
#endif

/* For a signal handler, from its third argument: the first frame is the interrupted instruction. */
struct unwind_start unwind_interrupted(const void *context);

/* Stores return addresses, innermost first, and returns how many: from 1 to `capacity`. */
size_t unwind_stack(const struct unwind_start *start, uintptr_t *frames, size_t capacity);

/* Returns a number that changes when a library has been unloaded, and drops the rules then, since
 * other code may take its addresses. It sees that only if it is called from every `free`, which
 * the loader calls while it unloads. It costs two loads. */
unsigned unwind_watch_unloading(void);
