/* What follows a report while the program runs: nothing, its mcheck handler, or abort. */
#pragma once

#include "base/common.h"

#include <mcheck.h>

typedef void alarm_handler(enum mcheck_status status);

/* As mcheck: NULL asks for abort. */
void alarm_set_handler(alarm_handler *handler);

/* No lock may be held, since the handler is the program's. */
COLD void alarm_sound(enum mcheck_status status);

static inline void alarm_unless_ok(enum mcheck_status status) {
    if (unlikely(status != MCHECK_OK)) alarm_sound(status);
}
