// The tool looks at intervals. Two moments matter too much to be left to that: when live memory
// starts to fall from a new peak, and when the program begins to end. The thread then waits for a
// look, so that even a short program on a busy machine is seen at both.
#include "tap.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    WORTH_A_LOOK = 1 << 20, // live bytes
    NEW_PEAK = 32,          // a peak is new if it passes the last by one part in this many
    FALL = 64,              // and is over after a fall of one part in this many
    NEW_LOW = 128,          // a low is new if it is under the last by one part in this many
    PATIENCE_SECONDS = 10,
};

// Close, not exact: threads race for them, and stripes keep small changes back.
static _Atomic int64_t live, peak, peak_seen, low;
static _Atomic uint32_t low_since_look;

static void await_look(void) {
    if (ledger->closed) return;
    int saved_errno = errno;
    ledger->asked_at = growth_nanoseconds();
    uint32_t ticket = ++ledger->asked;
    syscall(SYS_futex, &ledger->asked, FUTEX_WAKE, 1, NULL, NULL, 0);
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    for (uint32_t answered;
         (int32_t)(ticket - (answered = ledger->answered)) > 0 && !ledger->closed;)
        if (syscall(SYS_futex, &ledger->answered, FUTEX_WAIT_BITSET, answered, &deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY) != 0 &&
            errno != EAGAIN && errno != EINTR)
            break;
    errno = saved_errno;
}

static void note_low(int64_t before, int64_t now) {
    uint32_t look = ledger->looks_begun;
    if (look != low_since_look) {
        low_since_look = look;
        low = before;
    }
    if (now >= low - low / NEW_LOW) return;
    low = now;
    ledger->fell_at = growth_nanoseconds();
}

void looks_note_change(int64_t live_bytes) {
    int64_t now = atomic_fetch_add(&live, live_bytes) + live_bytes;
    note_low(now - live_bytes, now);
    int64_t highest = peak, seen = peak_seen;
    if (now > highest) peak = now;
    if (now < highest - highest / FALL && highest >= WORTH_A_LOOK &&
        highest > seen + seen / NEW_PEAK && !tables->fresh.ending &&
        atomic_compare_exchange_strong(&peak_seen, &seen, highest))
        await_look();
}

// The small helpers that a script starts by the thousand are not held up.
static void await_last_look(void) {
    if (!tables || tables->fresh.ending || (live < WORTH_A_LOOK && getpid() != ledger->first_pid))
        return;
    ledger->asked_at_exit = true;
    await_look();
}

static void begin_to_end(void) {
    await_last_look();
    if (tables) tables->fresh.ending = true;
}

TAP_EXPORT void exit(int status) {
    begin_to_end();
    ((__typeof__(exit) *)dlsym(RTLD_NEXT, "exit"))(status);
    __builtin_unreachable();
}

// A signal handler or a child of vfork may call it, so it looks nothing up and changes nothing.
TAP_EXPORT void _exit(int status) {
    await_last_look();
    for (;;) syscall(SYS_exit_group, status);
}

// A return from main reaches exit inside libc, past ours. A handler from atexit would run only
// after those of the program, which free its memory.

typedef int main_function(int, char **, char **);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *program_main;

static int tapped_main(int count, char **arguments, char **variables) {
    int status = program_main(count, arguments, variables);
    begin_to_end();
    return status;
}

TAP_EXPORT start_function __libc_start_main;
int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
    program_main = main;
    start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(tapped_main, count, arguments, init, fini, loader_fini, stack_end);
}
