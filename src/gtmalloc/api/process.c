/* The library's part in a process's start, forks and exit. Allocation needs none of it to have
 * run, and nothing is torn down. */
#include "api/process.h"

#include "alloc/alloc.h"
#include "alloc/background.h"
#include "alloc/bypass.h"
#include "alloc/foreign.h"
#include "alloc/reclaim.h"
#include "alloc/samples.h"
#include "api/heap.h"
#include "api/options.h"
#include "api/profile.h"
#include "arena/direct.h"
#include "arena/fault_cost.h"
#include "arena/promotion.h"
#include "base/checker.h"
#include "base/meta.h"
#include "base/os.h"
#include "base/text.h"
#include "ending/protocol.h"
#include "pages/pages.h"
#include "thread/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

/* glibc's fork takes the lock on its list of streams after our handler, while a thread that holds
 * it may be waiting, through a stream, for one that is in malloc. So we take it first. */
void _IO_list_lock(void) __attribute__((weak));
void _IO_list_unlock(void) __attribute__((weak));
void _IO_list_resetlock(void) __attribute__((weak));

static void locks_at_fork(enum fork_step step) {
    reclaim_at_fork(step);
    heap_at_fork(step);
    foreign_at_fork(step);
    samples_at_fork(step);
    thread_at_fork(step);
    arena_at_fork(step);
    direct_at_fork(step);
    pages_at_fork(step);
    meta_at_fork(step);
    checker_at_fork(step);
}

static void lock_for_fork(void) {
    if (_IO_list_lock) _IO_list_lock();
    bypass_hold_calls();
    locks_at_fork(BEFORE_FORK);
    lock_all_held = true;
    bypass_open();
}

static void before_fork(void) {
    if (!process_has_one_thread()) lock_for_fork();
    promotion_before_fork();
}

static void unlock_after_fork(bool is_child) {
    bypass_close(is_child);
    /* With the locks still held, so that nobody destroys a heap that one of these belongs to. A
     * child leaves them alone, since one that was marked MADV_DONTFORK is missing there. */
    for (void *block; (block = bypass_next_to_free());)
        if (!is_child) free_any(block);
    lock_all_held = false;
    locks_at_fork(AFTER_FORK);
    bypass_resume_calls();
}

static void in_parent(void) {
    if (!lock_all_held) return;
    unlock_after_fork(false);
    if (_IO_list_unlock) _IO_list_unlock();
}

static void unlock_in_child(void) {
    thread_forget_others();
    background_lost_in_fork();
    unlock_after_fork(true);
    if (_IO_list_resetlock) _IO_list_resetlock();
}

static void in_child(void) {
    arena_after_fork();
    pages_after_fork();
    if (lock_all_held) unlock_in_child();
    /* The program may have marked a very long block MADV_DONTFORK, and counted on `free` to unmap
     * it. It is then missing here. */
    if (load_relaxed(&this_thread.cache->large.bytes) > LARGEST_KEPT) thread_flush_large();
}

void process_watch_forks(void) {
    static _Atomic bool is_watching;
    if (!atomic_exchange(&is_watching, true)) pthread_atfork(before_fork, in_parent, in_child);
}

static enum stats_at_exit summary;

static void start_profile(const struct options *options, char **environment) {
    if (!profile_set_file(options->profile)) {
        options_complain("GTMALLOC_PROFILE", "is too long for a file name", "no profile");
        return;
    }
    profile_tell_children(environment);
    gt_profile_start(options->profile_interval);
    if (options->profile_signal) profile_write_on_signal(options->profile_signal);
}

static void apply(struct options options, char **environment) {
    if (options.limit) gt_set_limit(options.limit);
    if (options.huge_pages == HUGE_PAGES_OFF) gt_set_huge_pages(false);
    if (options.huge_pages == HUGE_PAGES_EAGER) fault_cost_ignore();
    if (options.background) background_enable(true);
    summary = options.stats;
    if (summary != STATS_NONE) text_keep_stderr();
    if (options.profile)
        start_profile(&options, environment);
    else if (options.profile_signal)
        options_complain("GTMALLOC_PROFILE_SIGNAL", "needs GTMALLOC_PROFILE to name a file",
                         "no signal");
}

/* The shared library is linked with -z initfirst, so that the options apply to other libraries'
 * constructors too. `environ` is not set that early, but glibc passes the environment. */
__attribute__((constructor(101))) static void at_start(int argc, char **argv, char **environment) {
    (void)argc;
    (void)argv;
#ifndef __GLIBC__
    environment = environ;
#endif
    int saved = errno;
    os_count_processors();
    thread_prepare();
    process_watch_forks();
    if (!getauxval(AT_SECURE) && options_are_ours()) apply(options_read(environment), environment);
    errno = saved;
}

static bool has_reports(void) {
    return summary != STATS_NONE || samples_are_on();
}

__attribute__((destructor(101))) static void write_reports(void) {
    static _Atomic pid_t reporter; /* A signal may come during exit. */
    if (!has_reports() || atomic_exchange(&reporter, getpid()) == getpid()) return;
    profile_write_at_exit();
    if (summary != STATS_NONE)
        gt_stats_print(text_stderr(), summary == STATS_JSON ? GT_STATS_JSON : GT_STATS_TEXT);
}

bool __gt_report_at_end(enum ending_place place, bool checks) {
    /* A lone thread waits for no lock, though its counts may be half updated. */
    bool can_write = place == ENDING_OUTSIDE || !has_reports() ||
                     (place == ENDING_INSIDE_LAST_TRY && process_has_one_thread());
    if (can_write) write_reports();
    if (!can_write && place == ENDING_INSIDE) return false;
    return (!checks || checker_at_signal()) && can_write;
}
