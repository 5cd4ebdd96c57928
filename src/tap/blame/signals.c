// Keeps the sampler's signal working in programs that block or reset all signals, as servers do.
#include "tap.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

static __typeof__(sigaction) *next_sigaction;
static __typeof__(pthread_sigmask) *next_sigmask;
static __typeof__(signal) *next_signal;

static bool claimed;
static struct sigaction programs_action;

// Another library's constructor may call us before this one has run.
__attribute__((constructor)) static void resolve(void) {
    if (next_signal) return;
    next_sigaction = dlsym(RTLD_NEXT, "sigaction");
    next_sigmask = dlsym(RTLD_NEXT, "pthread_sigmask");
    next_signal = dlsym(RTLD_NEXT, "signal");
}

void signals_claim(void (*handler)(int, siginfo_t *, void *)) {
    resolve();
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    claimed = next_sigaction(SAMPLE_SIGNAL, &action, &programs_action) == 0;
}

void signals_unblock(void) {
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLE_SIGNAL);
    next_sigmask(SIG_UNBLOCK, &ours, NULL);
}

void signals_pass_on(siginfo_t *info, void *context) {
    struct sigaction action = programs_action;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
}

TAP_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    resolve();
    if (!claimed || number != SAMPLE_SIGNAL) return next_sigaction(number, action, old);
    struct sigaction previous = programs_action;
    if (action) programs_action = *action;
    if (old) *old = previous;
    return 0;
}

TAP_EXPORT sighandler_t signal(int number, sighandler_t handler) {
    resolve();
    if (!claimed || number != SAMPLE_SIGNAL) return next_signal(number, handler);
    sighandler_t previous = programs_action.sa_handler;
    programs_action = (struct sigaction){.sa_handler = handler};
    return previous;
}

TAP_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    resolve();
    if (!claimed || !set || how == SIG_UNBLOCK) return next_sigmask(how, set, old);
    sigset_t others = *set;
    sigdelset(&others, SAMPLE_SIGNAL);
    return next_sigmask(how, &others, old);
}

TAP_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    int error = pthread_sigmask(how, set, old);
    if (error) errno = error;
    return error ? -1 : 0;
}
