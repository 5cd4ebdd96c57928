/* The shared library's dealings with the dynamic loader. */
#include "alloc/foreign.h"
#include "entry/runtime.h"

void runtime_set_searching(bool is_searching) {
    foreign_open_reserve(is_searching);
}
