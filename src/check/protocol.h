/* What `gauntlet run --check` and the checker's library agree on. */
#pragma once

/* Names a file that exists. Each process appends its reports to it, one write for each, and leaves
 * its exit status alone. A process that cannot open it acts as if it were unset. */
#define CHECK_COLLECTOR_VARIABLE "GTMALLOC_CHECK_COLLECTOR"

/* Starts a report's first line. An empty line ends the report. */
#define CHECK_REPORT_PREFIX "gtmalloc-check: "

/* Starts a frame's line. PATH+0xADDRESS follows, with the address as addr2line takes it. */
#define CHECK_FRAME_PREFIX "    at "

/* Replaces an exit status of 0 when there has been a report. LeakSanitizer uses the same. */
enum { CHECK_FAILED_STATUS = 23 };
