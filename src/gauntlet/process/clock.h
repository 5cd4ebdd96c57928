// The clock that budgets and deadlines go by.
#pragma once

// Seconds on a clock that never steps. Once clock_skip_suspensions has been called, it stands still
// while the tool is suspended, as by Ctrl-Z.
double clock_now(void);

// The clock must then be read several times a second: a suspension dates from the last reading.
void clock_skip_suspensions(void);
