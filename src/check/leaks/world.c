/* Many threads block every signal that they can, so we borrow the one that glibc lets nobody block:
 * the one with which it makes all threads follow a setuid. */
#include "check/leaks/world.h"

#include "base/os.h"
#include "check/base/locks.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SETXID_SIGNAL = 33, PAUSE_NANOSECONDS = 5000000, PATIENCE_MILLISECONDS = 5000 };

/* Each entry is on its thread's stack. The exchange that adds one publishes it. */
static const struct stopped_thread *_Atomic stopped;

static void park(int number, siginfo_t *info, void *registers) {
    (void)number;
    (void)info;
    (void)registers;
    static _Atomic uint32_t never_changes;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* Or the program's handlers would run here. */
    struct stopped_thread self = {
        .next = stopped, .id = syscall(SYS_gettid), .stack_pointer = (char *)&self};
    self.descriptor = (char *)pthread_self(); // NOLINT(performance-no-int-to-ptr): it is an address
    while (!atomic_compare_exchange_weak(&stopped, &self.next, &self)) continue;
    for (;;) os_wait(&never_changes, 0, 0);
}

/* glibc's sigaction refuses this signal. The handler never returns, but x86-64 delivers none that
 * has no way back, so the rest of the action is kept as glibc made it. */
static bool install_handler(void) {
    struct {
        void (*handler)(int, siginfo_t *, void *);
        unsigned long flags, rest[2];
    } action = {0};
    if (syscall(SYS_rt_sigaction, SETXID_SIGNAL, NULL, &action, sizeof(uint64_t)) != 0)
        return false;
    if (!(action.flags & SA_SIGINFO)) return false;
    action.handler = park;
    action.flags &= ~(unsigned long)SA_ONSTACK;
    return syscall(SYS_rt_sigaction, SETXID_SIGNAL, &action, NULL, sizeof(uint64_t)) == 0;
}

/* A first thread that has ended is still listed, and so are io_uring's, which are the kernel's. */
static bool runs_our_code(long thread) {
    char path[64], status[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", thread);
    int fd = os_open(path, O_RDONLY);
    if (fd < 0) return false;
    os_read(fd, status, sizeof status - 1);
    os_close(fd);
    const char *name_end = strrchr(status, ')');
    return name_end && !strchr("ZX", name_end[2]) && !strstr(status, "(iou-");
}

static bool is_parked(long id) {
    const struct stopped_thread *thread = stopped;
    while (thread && thread->id != id) thread = thread->next;
    return thread;
}

/* Returns how many other threads are not parked yet, or -1. */
static long signal_others(bool *has_handler) {
    int fd = os_open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    if (fd < 0) return -1;
    long count = 0, length;
    _Alignas(struct dirent64) char entries[1024];
    while (count >= 0 && (length = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        const struct dirent64 *entry;
        for (long at = 0; at < length && count >= 0; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(entries + at);
            long thread = strtol(entry->d_name, NULL, 10);
            if (!thread || thread == syscall(SYS_gettid) || is_parked(thread) ||
                !runs_our_code(thread))
                continue;
            if (!*has_handler) *has_handler = install_handler();
            if (!*has_handler)
                count = -1;
            else
                count += syscall(SYS_tgkill, getpid(), thread, SETXID_SIGNAL) == 0;
        }
    }
    os_close(fd);
    return count;
}

/* A thread may start another before it stops, so all must have been parked before a whole listing.
 */
static bool park_others(void) {
    bool has_handler = false;
    uint64_t deadline = os_milliseconds() + PATIENCE_MILLISECONDS;
    while (os_milliseconds() < deadline) {
        const struct stopped_thread *before = stopped;
        long running = signal_others(&has_handler);
        if (running < 0) return false;
        if (!running && stopped == before) return true;
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    return false;
}

bool world_stop(void) {
    if (process_has_one_thread()) return true;
    take_all_locks();
    bool all_stopped = park_others();
    drop_all_locks();
    return all_stopped;
}

const struct stopped_thread *world_stopped_threads(void) {
    return stopped;
}
