/* Call stacks. Each distinct one is kept once, for good, and known by a number. */
#pragma once

#include "check/state/modules.h"
#include "unwind/unwind.h"

/* 0 is the empty stack, which stands in when memory has run out. */
typedef uint32_t stack_id;

struct call_stack {
    struct call_stack *next; /* In its bucket. */
    uint64_t hash;
    /* When the modules were last known to be at these addresses: see unwind_watch_unloading. */
    _Atomic unsigned epoch;
    stack_id id;
    size_t depth;
    struct frame {
        uintptr_t return_address;
        const struct module *module;
    } frames[];
};

/* No lock may be held. */
stack_id stack_capture(const struct unwind_start *caller);

const struct call_stack *stack_of(stack_id id);

/* The address of the frame's call, as its module's file has it. */
static inline uintptr_t frame_offset(const struct frame *frame) {
    return frame->return_address - 1 - (frame->module ? frame->module->bias : 0);
}
