// Ctrl-C and its kin end a race in good order and do not kill the tool.
#pragma once

// From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT are only recorded, and the clock stands still
// while the tool is suspended.
void interrupt_catch(void);

// The latest such signal, or 0.
int interrupt_signal(void);

// How many have come. Work that began after one, such as a clean-up, gives way to the next.
int interrupt_count(void);
