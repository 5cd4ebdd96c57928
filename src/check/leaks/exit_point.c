#include "check/leaks/exit_point.h"

#include <unwind.h>

/* By their DWARF numbers. */
#if defined(__x86_64__)
#define PRESERVED_REGISTERS 3, 6, 12, 13, 14, 15
#elif defined(__aarch64__)
#define PRESERVED_REGISTERS 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#endif

#ifdef PRESERVED_REGISTERS

struct search {
    uintptr_t function;
    bool is_next;
    struct exit_point *point;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *context) {
    static const int preserved[] = {PRESERVED_REGISTERS};
    struct search *search = context;
    if (!search->is_next) {
        search->is_next = _Unwind_GetRegionStart(frame) == search->function;
        return _URC_NO_REASON;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder deals in numbers
    search->point->stack_pointer = (char *)_Unwind_GetCFA(frame);
    for (size_t i = 0; i < sizeof preserved / sizeof *preserved; i++)
        search->point->registers[i] = _Unwind_GetGR(frame, preserved[i]);
    return _URC_END_OF_STACK;
}

void exit_point_find(void (*function)(int), struct exit_point *point) {
    _Unwind_Backtrace(look_at_frame, &(struct search){(uintptr_t)function, false, point});
}

#else

void exit_point_find(void (*function)(int), struct exit_point *point) {
    (void)function;
    (void)point;
}

#endif
