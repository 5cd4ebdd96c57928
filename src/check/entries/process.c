/* The checker's part in a process's start and end. Damage to a block that is never freed, or that
 * is still in the quarantine, shows only now, so every way out that can be seen is covered. */
#include "base/checker.h"
#include "base/text.h"
#include "check/base/locks.h"
#include "check/base/settings.h"
#include "check/detect/guards.h"
#include "check/detect/quarantine.h"
#include "check/detect/report.h"
#include "check/leaks/leaks.h"
#include "check/leaks/world.h"
#include "check/protocol.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t process;
static bool is_forked;

/* A child of vfork shares its parent's heap, and one of a raw clone may find any lock held. */
static bool can_check(void) {
    return getpid() == process && !holds_a_lock();
}

static void final_checks(void (*exit_function)(int), bool looks_for_leaks) {
    static _Atomic bool has_begun;
    if (!can_check() || atomic_exchange(&has_begun, true)) return;
    check_every_block(NULL, 0);
    if (looks_for_leaks && settings.leaks) leaks_report(exit_function, is_forked);
}

static _Noreturn void end_process(int status) {
    bool has_failed = getpid() == process && report_needs_status();
    if (has_failed && (status & 0xff) == 0) status = CHECK_FAILED_STATUS;
    for (;;) syscall(SYS_exit_group, status);
}

/* Registered first, this runs after all other handlers and destructors. All that exit has left to
 * do is to flush the streams, which must come before their threads are stopped. */
static void at_normal_exit(int status, void *unused) {
    (void)unused;
    fcloseall();
    final_checks(exit, true);
    if (world_stopped_threads() || report_needs_status()) end_process(status);
}

/* Its handlers are not told the status. */
static void at_quick_end(void) {
    final_checks(quick_exit, true);
    if (report_needs_status()) end_process(0);
}

/* The interrupted code's registers are on the stack, in the signal's frame. */
bool checker_at_signal(void) {
    final_checks(NULL, true);
    return !holds_a_lock();
}

/* A forked child that leaves this way means to leave its parent's blocks alone. */
static _Noreturn void exit_at_once(int status) {
    final_checks(exit_at_once, !is_forked);
    end_process(status);
}

EXPORT void _exit(int status) __attribute__((alias("exit_at_once")));
EXPORT void _Exit(int status) __attribute__((alias("exit_at_once")));

static bool holds_poison(const mcontext_t *registers) {
    char poison[sizeof(void *) - 1]; /* An offset may have been added to the lowest byte. */
    memset(poison, POISON_BYTE, sizeof poison);
#if defined(__x86_64__)
    return memmem(registers->gregs, sizeof registers->gregs, poison, sizeof poison);
#elif defined(__aarch64__)
    return memmem(registers->regs, sizeof registers->regs, poison, sizeof poison);
#else
    return memmem(registers, sizeof *registers, poison, sizeof poison);
#endif
}

static void at_fatal_signal(int number, siginfo_t *info, void *context) {
    if (can_check()) {
        check_every_block(NULL, 0);
        bool is_fault = number != SIGABRT && info->si_code > 0;
        struct unwind_start place = unwind_interrupted(context);
        stack_id stack = is_fault ? stack_capture(&place) : 0;
        if (is_fault && report_begin(CRASH, 0, 0)) {
            report_headline("%s%s", number == SIGBUS ? "bus error" : "segmentation fault",
                            holds_poison(&((ucontext_t *)context)->uc_mcontext)
                                ? ", with a value from a freed block in a register"
                                : "");
            report_stack(stack, "crashed");
            report_end();
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_if_unclaimed(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action = (struct sigaction){.sa_sigaction = at_fatal_signal,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(number, &action, NULL);
}

static void in_forked_child(void) {
    process = getpid();
    is_forked = true;
    report_after_fork();
}

/* As the core's, this runs before `environ` is set. */
__attribute__((constructor)) static void start_checking(int argc, char **argv, char **environment) {
    (void)argc;
    (void)argv;
    int saved = errno;
    process = getpid();
    if (!getauxval(AT_SECURE)) settings_read(environment);
    if (!*collector_path) text_keep_stderr();
    pthread_atfork(NULL, NULL, in_forked_child);
    on_exit(at_normal_exit, NULL);
    at_quick_exit(at_quick_end);
    catch_if_unclaimed(SIGSEGV);
    catch_if_unclaimed(SIGBUS);
    catch_if_unclaimed(SIGABRT);
    errno = saved;
}
