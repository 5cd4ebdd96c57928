// The metrics that the runner measures itself. Any other is a figure that a program printed.
#pragma once

#include <stdbool.h>

// Detail is shown only with --all.
enum metric_role { ROLE_SHOWN, ROLE_PEAK_MEMORY, ROLE_DETAIL };
// Which runs give it.
enum metric_scope { IN_EVERY_RUN, WITH_SERVER, WITH_SERVER_AND_RATE, WITH_LIMIT, WITH_COUNTER };

// To add a metric, add its row here, and call readings_add where it is measured.
// clang-format off
#define OWN_METRICS(X)                                                                             \
    X(WALL,            "wall",            "s", "time",               ROLE_SHOWN,       IN_EVERY_RUN) \
    X(USER,            "user",            "s", "user time",          ROLE_DETAIL,      IN_EVERY_RUN) \
    X(SYSTEM,          "system",          "s", "system time",        ROLE_DETAIL,      IN_EVERY_RUN) \
    X(CPU,             "cpu",             "s", "CPU time",           ROLE_DETAIL,      IN_EVERY_RUN) \
    X(PEAK_RSS,        "peak-rss",        "B", "peak memory",        ROLE_PEAK_MEMORY, IN_EVERY_RUN) \
    X(MINOR_FAULTS,    "minor-faults",    "",  "minor faults",       ROLE_DETAIL,      IN_EVERY_RUN) \
    X(MAJOR_FAULTS,    "major-faults",    "",  "major faults",       ROLE_DETAIL,      IN_EVERY_RUN) \
    X(SERVER_USER,     "server-user",     "s", "server user time",   ROLE_DETAIL,      WITH_SERVER) \
    X(SERVER_SYSTEM,   "server-system",   "s", "server system time", ROLE_DETAIL,      WITH_SERVER) \
    X(SERVER_CPU,      "server-cpu",      "s", "server CPU time",    ROLE_SHOWN,       WITH_SERVER) \
    X(SERVER_CPU_PER_UNIT, "server-cpu-per-unit", "s", "server CPU time per unit of work",         \
      ROLE_SHOWN, WITH_SERVER_AND_RATE)                                                            \
    X(SERVER_PEAK_RSS, "server-peak-rss", "B", "server peak memory", ROLE_PEAK_MEMORY, WITH_SERVER) \
    X(SERVER_IDLE_RSS, "server-idle-rss", "B", "server idle memory", ROLE_SHOWN,       WITH_SERVER) \
    X(TREE_PEAK,       "tree-peak",       "B", "peak memory of the group", ROLE_SHOWN, WITH_LIMIT) \
    X(SWAP_PEAK,       "swap-peak",       "B", "peak swap",          ROLE_SHOWN,       WITH_LIMIT) \
    X(REFAULTS,        "refaults",        "",  "refaults",           ROLE_SHOWN,       WITH_LIMIT) \
    X(STALL,           "stall",           "s", "stall time",         ROLE_SHOWN,       WITH_LIMIT) \
    X(INSTRUCTIONS,    "instructions",    "",  "instructions",       ROLE_SHOWN,       WITH_COUNTER) \
    X(CYCLES,          "cycles",          "",  "cycles",             ROLE_SHOWN,       WITH_COUNTER) \
    X(CACHE_MISSES,    "cache-misses",    "",  "cache misses",       ROLE_SHOWN,       WITH_COUNTER) \
    X(BRANCH_MISSES,   "branch-misses",   "",  "branch misses",      ROLE_SHOWN,       WITH_COUNTER) \
    X(CONTEXT_SWITCHES, "context-switches", "", "context switches",  ROLE_SHOWN,       WITH_COUNTER) \
    X(TASK_CLOCK,      "task-clock",      "s", "task clock",         ROLE_SHOWN,       WITH_COUNTER)
// clang-format on

#define METRIC_ID(id, ...) METRIC_##id,
enum own_metric { OWN_METRICS(METRIC_ID) OWN_METRIC_COUNT };

struct metric {
    const char *name, *unit;
    const char *title; // for a heading or a sentence
    enum metric_role role;
    enum metric_scope scope;
};
extern const struct metric own_metrics[OWN_METRIC_COUNT];

// NULL unless it is one of the above.
const struct metric *metric_named(const char *name);
bool metric_is_built_in(const char *metric);
bool metric_is_detail(const char *metric);
bool metric_is_peak_memory(const char *metric);
// Its name, if it has no title.
const char *metric_title(const char *metric);
