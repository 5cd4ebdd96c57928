#include "check/detect/alarm.h"

#include "check/base/settings.h"

#include <errno.h>
#include <stdlib.h>

static alarm_handler *_Atomic current;

static void stop_program(enum mcheck_status status) {
    (void)status;
    abort();
}

void alarm_set_handler(alarm_handler *handler) {
    current = handler ? handler : stop_program;
}

void alarm_sound(enum mcheck_status status) {
    /* A handler that prints will allocate, and under mcheck_pedantic find the same damage. */
    static THREAD_LOCAL bool in_handler;
    alarm_handler *handler = current;
    if (handler && !in_handler) {
        int saved = errno;
        in_handler = true;
        handler(status);
        in_handler = false;
        errno = saved;
    }
    if (settings.aborts) abort();
}
