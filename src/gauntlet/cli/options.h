// Every option of every command, declared once. Parsing and help come from this table.
#pragma once

enum command_bit {
    FOR_COMPARE = 1 << 0,
    FOR_SUITE = 1 << 1,
    FOR_REPORT = 1 << 2,
    FOR_BLAME = 1 << 3,
    FOR_RUN = 1 << 4,
    FOR_ALLOCATORS = 1 << 5,
    FOR_TUNE = 1 << 6,
    FOR_GROWTH = 1 << 7,
};

// In the order of the help.
enum option_id {
    OPTION_SUITE,
    OPTION_QUICK,
    OPTION_FULL,
    OPTION_SET,
    OPTION_LIST,

    OPTION_KEEP,
    OPTION_CANDIDATES,

    OPTION_ALLOCATOR,
    OPTION_GIT,
    OPTION_BUILD,
    OPTION_COMMAND_NAME,
    OPTION_ENV,
    OPTION_BENCHMARK,

    OPTION_PARAMETER_LIST,
    OPTION_PARAMETER_SCAN,
    OPTION_PARAMETER_STEP,

    OPTION_RUNS,
    OPTION_WARMUP,
    OPTION_BUDGET,
    OPTION_TURNS,
    OPTION_NO_TURNS,
    OPTION_FOR,
    OPTION_TIMEOUT,
    OPTION_KEEP_GOING,
    OPTION_IGNORE_FAILURE,
    OPTION_SEED,
    OPTION_PIN,
    OPTION_COUNTERS,
    OPTION_TIMER,

    OPTION_SETUP,
    OPTION_PREPARE,
    OPTION_CONCLUDE,
    OPTION_CLEANUP,
    OPTION_INPUT,
    OPTION_SHELL,
    OPTION_NO_SHELL,

    OPTION_METRIC,
    OPTION_RATE,
    OPTION_EXPECT,
    OPTION_OUTPUT,
    OPTION_SAME_OUTPUT,
    OPTION_IGNORE_LINES,
    OPTION_DISCARD_OUTPUT,

    OPTION_SERVER,
    OPTION_READY,
    OPTION_READY_PORT,
    OPTION_READY_LINE,
    OPTION_READY_TIMEOUT,
    OPTION_LOAD,
    OPTION_IDLE,
    OPTION_PIN_SERVER,

    OPTION_MEMORY,
    OPTION_NEIGHBOUR,
    OPTION_CGROUP,

    OPTION_BASELINE,
    OPTION_LABEL,
    OPTION_ONLY,
    OPTION_CONTROL,
    OPTION_MAIN_METRIC,
    OPTION_MARGIN,
    OPTION_FAIL_ABOVE,

    OPTION_ALL,
    OPTION_EXPORT_JSON,
    OPTION_EXPORT_CSV,
    OPTION_EXPORT_MARKDOWN,
    OPTION_EXPORT_HTML,
    OPTION_EXPORT_SVG,
    OPTION_EXPORT_X11PERFCOMP,
    OPTION_EXPORT_X11PERFCOMP_R,
    OPTION_EXPORT_X11PERFCOMP_RO,
    OPTION_EXPORT_LMBENCH,
    OPTION_EXPORT_FOLDED,

    OPTION_CHECK,
    OPTION_STATS,

    OPTION_HELP,
    OPTION_COUNT
};

struct option_spec {
    const char *group; // the heading that it stands under in the help
    unsigned commands; // the command_bits of those that take it
    char letter;       // or 0
    const char *name;
    // A word for each value that it takes.
    const char *argument; // NULL for a flag; "[=WORD]" if optional, and then given only with =
    const char *help;
};

extern const struct option_spec option_specs[OPTION_COUNT];
