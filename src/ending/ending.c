/* A service is ended by a signal, and runs no exit handlers. This library catches such a signal
 * while its action is the default, has the allocator write its reports, and lets it take its
 * course.
 *
 * The program is shown SIG_DFL in place of our handler, since runtimes act on what they find:
 * Python would raise no KeyboardInterrupt, and others would call our handler from theirs.
 */
#include "ending/protocol.h"
#include "unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

#pragma weak __gt_report_at_end

enum { RETRY_NANOSECONDS = 100000, MOST_RETRIES = 20000, REPORT_SECONDS = 60 };

static uintptr_t allocator_start, allocator_size; /* Of its code. */
static pid_t process;                             /* Differs from getpid() in a child of vfork. */
static _Atomic bool is_reporting;

#define WRAPPED(X) X(sigaction) X(signal) X(__sysv_signal) X(raise) X(kill) X(_exit)
#define FIELD(name) __typeof__(name) *(name);
#define FIND(name) found.name = dlsym(RTLD_NEXT, #name);

struct functions {
    WRAPPED(FIELD)
};

/* All are found at the first call, our constructor's at the latest: dlsym is not for handlers. */
static const struct functions *next(void) {
    static struct functions found;
    if (!found._exit) {
        WRAPPED(FIND)
    }
    return &found;
}

/* The kernel discards these when they are sent to an init process that has no handler. */
static bool asks_to_end(int number) {
    return (number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT) &&
           getpid() != 1;
}

/* If it is, this thread may hold one of the allocator's locks. */
static bool is_in_allocator(struct unwind_start start) {
    uintptr_t frames[32];
    size_t count = unwind_stack(&start, frames, sizeof frames / sizeof *frames);
    for (size_t i = 0; i < count; i++)
        if (frames[i] - allocator_start < allocator_size) return true;
    return false;
}

/* Makes the timer if it is -1. The raw calls are safe in a handler:
 * libc's timer_create may allocate. */
static bool send_later(int *timer, int number, struct timespec delay) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    return (*timer >= 0 || syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, timer) == 0) &&
           syscall(SYS_timer_settime, *timer, 0, &(struct itimerspec){.it_value = delay}, NULL) ==
               0;
}

static void say_that_a_report_is_missing(void) {
    static const char message[] =
        "gauntlet: a check, the statistics or the profile is missing: the "
        "process was ended inside malloc or free\n";
    syscall(SYS_write, STDERR_FILENO, message, sizeof message - 1);
}

/* Returns false if the signal will come again, to find the thread at a better place. A report that
 * hangs must not keep the process alive. */
static bool report(int number, bool is_inside) {
    static int retry_timer = -1, kill_timer = -1, retries;
    send_later(&kill_timer, SIGKILL, (struct timespec){.tv_sec = REPORT_SECONDS});
    if (__gt_report_at_end(is_inside ? ENDING_INSIDE : ENDING_OUTSIDE, true)) return true;
    bool may_retry = retries++ < MOST_RETRIES;
    is_reporting = !may_retry;
    if (may_retry &&
        send_later(&retry_timer, number, (struct timespec){.tv_nsec = RETRY_NANOSECONDS}))
        return false;
    if (!__gt_report_at_end(ENDING_INSIDE_LAST_TRY, true)) say_that_a_report_is_missing();
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)info;
    int saved = errno;
    if (getpid() == process) {
        /* A signal often comes twice: to the process, and to its group. */
        if (atomic_exchange(&is_reporting, true)) return;
        if (!report(number, is_in_allocator(unwind_interrupted(context)))) {
            errno = saved;
            return;
        }
    }
    sigset_t just_it;
    sigemptyset(&just_it);
    sigaddset(&just_it, number);
    next()->sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &just_it, NULL);
    next()->raise(number);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&ours.sa_mask);
    if (action && action->sa_handler == SIG_DFL && allocator_size && asks_to_end(number))
        action = &ours;
    int result = next()->sigaction(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static void catch_if_default(int number) {
    struct sigaction action;
    if (asks_to_end(number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler) {
    sighandler_t old = set(number, handler);
    if (handler == SIG_DFL) catch_if_default(number);
    return (void *)old == (void *)on_signal ? SIG_DFL : old;
}

/* libc's own do not call the exported sigaction. */

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(next()->signal, number, handler);
}

EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(next()->__sysv_signal, number, handler);
}

/* With SA_RESETHAND, as in Node.js, the kernel restores the default before a handler sends the
 * signal again. */

EXPORT int raise(int number) {
    catch_if_default(number);
    return next()->raise(number);
}

EXPORT int kill(pid_t target, int number) {
    catch_if_default(number);
    return next()->kill(target, number);
}

/* The program's own handler may end it this way. The signal is blocked while that runs. */
EXPORT void _exit(int status) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (allocator_size && getpid() == process &&
        (sigismember(&blocked, SIGTERM) || sigismember(&blocked, SIGINT))) {
        enum ending_place place =
            is_in_allocator(UNWIND_CALLER) ? ENDING_INSIDE_LAST_TRY : ENDING_OUTSIDE;
        if (!__gt_report_at_end(place, false)) say_that_a_report_is_missing();
    }
    for (;;) next()->_exit(status);
}

EXPORT void _Exit(int status) {
    _exit(status);
}

static int find_allocator(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size, (void)unused;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        uintptr_t start = file->dlpi_addr + part->p_vaddr;
        if (part->p_type != PT_LOAD || (uintptr_t)__gt_report_at_end - start >= part->p_memsz)
            continue;
        allocator_start = start;
        allocator_size = part->p_memsz;
    }
    return 0;
}

static void in_forked_child(void) {
    process = getpid();
    is_reporting = false;
}

__attribute__((constructor)) static void start(void) {
    int saved = errno;
    process = getpid();
    next();
    pthread_atfork(NULL, NULL, in_forked_child);
    if (__gt_report_at_end) dl_iterate_phdr(find_allocator, NULL);
    for (int number = 1; number <= SIGTERM; number++) catch_if_default(number);
    errno = saved;
}
