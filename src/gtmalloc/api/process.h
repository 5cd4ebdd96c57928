/* The library's part in a process's life. */
#pragma once

#include "base/common.h"

/* Registers the fork handlers. Only the first call acts. */
void process_watch_forks(void);
