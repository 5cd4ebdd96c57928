/* How to step from an x86-64 frame to its caller's, boiled down from .eh_frame. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum rule_kind {
    RULE_LAST,    /* The outermost frame, or code with no tables. */
    RULE_FROM_SP, /* The caller's stack pointer is `frame_words` above rsp, */
    RULE_FROM_FP, /* or above rbp. The return address is the word below it. */
    RULE_UNUSUAL  /* Anything else. */
};

struct rule {
    uint16_t frame_words;
    uint8_t saved_fp_words; /* How far below the caller's stack pointer; 0 if rbp is unchanged. */
    uint8_t kind;
};
_Static_assert(sizeof(struct rule) == sizeof(uint32_t), "a rule shares a word with its address");

struct rule rule_for_return_address(uintptr_t pc);
