// Replaces only the two basic operators, which the other forms must then call.
#include "subject.h"

#include <new>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

static volatile int news, deletes;

__attribute__((noinline)) void *operator new(size_t size) {
    news = news + 1;
    return hide(malloc(size));
}

__attribute__((noinline)) void operator delete(void *block) noexcept {
    deletes = deletes + 1;
    free(hide(block));
}

CASE other_forms_follow() {
    news = deletes = 0;
    operator delete(operator new(8), 8);
    operator delete[](operator new[](8), 8);
    operator delete[](operator new[](8, std::nothrow), std::nothrow);
    REQUIRE(news == 3 && deletes == 3);
}

RUN_CASES(ENTRY(other_forms_follow))
