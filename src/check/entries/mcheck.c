/* glibc's debugging interface. Every block is checked from the start, so mcheck is never too late,
 * and mprobe works without it. */
#include "check/detect/alarm.h"
#include "check/detect/blocks.h"
#include "check/detect/quarantine.h"
#include "check/detect/trace.h"

#include <stdlib.h>

EXPORT int mcheck(alarm_handler *handler) {
    alarm_set_handler(handler);
    return 0;
}

EXPORT int mcheck_pedantic(alarm_handler *handler) {
    alarm_set_handler(handler);
    checked_be_pedantic();
    return 0;
}

EXPORT void mcheck_check_all(void) {
    alarm_unless_ok(check_every_block(__func__, stack_capture(&UNWIND_CALLER)));
}

EXPORT enum mcheck_status mprobe(void *block) {
    return checked_probe(block, &UNWIND_CALLER);
}

EXPORT void mtrace(void) {
    const char *path = secure_getenv("MALLOC_TRACE");
    if (path) trace_start(path);
}

EXPORT void muntrace(void) {
    trace_stop();
}
