#include "alloc/background.h"

#include "alloc/reclaim.h"
#include "base/os.h"
#include "pages/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { IDLE_SECONDS = 2 };

_Atomic uint32_t background_state;

/* A thread ends once this is no longer the number that it started with. */
static _Atomic uint32_t generation;

/* Once main has called pthread_exit, the process lasts as long as any thread does, so this one must
 * not be the last. The kernel shows an ended main thread as a zombie, and still counts it. */
static bool is_last_thread(void) {
    enum { FIELDS_FROM_STATE_TO_THREADS = 17 };
    char line[512];
    int file = os_open("/proc/self/stat", O_RDONLY);
    if (file < 0) return false;
    line[os_read(file, line, sizeof line - 1)] = '\0';
    os_close(file);
    const char *field = strrchr(line, ')');
    if (!field || strncmp(field, ") Z", 3) != 0) return false;
    for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_THREADS; i++) field = strchr(field + 1, ' ');
    return field && strncmp(field, " 2 ", 3) == 0;
}

static void *release_when_idle(void *number) {
    uint32_t mine = (uint32_t)(uintptr_t)number;
    uint64_t seen = UINT64_MAX, released_at = UINT64_MAX;
    int idle_seconds = 0;
    while (load_relaxed(&generation) == mine) {
        uint64_t visits = pages_totals().visits;
        idle_seconds = visits == seen ? idle_seconds + 1 : 0;
        seen = visits;
        if (idle_seconds >= IDLE_SECONDS && seen != released_at) {
            reclaim_all();
            seen = released_at = pages_totals().visits;
        }
        if (idle_seconds && is_last_thread()) break;
        os_wait(&generation, mine, 1000);
    }
    return NULL;
}

void background_start(void) {
    /* A heap this small has nothing to give back. It also keeps us out of the loader's calls. */
    if (lock_all_held || pages_totals().peak_in_use < MIB) return;
    uint32_t wanted = BACKGROUND_WANTED;
    if (!atomic_compare_exchange_strong(&background_state, &wanted, BACKGROUND_ON)) return;
    int saved = errno;
    sigset_t all, before;
    pthread_t thread;
    /* It inherits the mask, and so never takes the program's signals. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    void *number =
        (void *)(uintptr_t)load_relaxed(&generation); // NOLINT(performance-no-int-to-ptr)
    if (pthread_create(&thread, NULL, release_when_idle, number) == 0) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved;
}

void background_enable(bool enabled) {
    uint32_t off = BACKGROUND_OFF;
    if (enabled) {
        atomic_compare_exchange_strong(&background_state, &off, BACKGROUND_WANTED);
    } else if (atomic_exchange(&background_state, BACKGROUND_OFF) == BACKGROUND_ON) {
        atomic_fetch_add(&generation, 1);
        os_wake(&generation, 1);
    }
}

void background_lost_in_fork(void) {
    if (load_relaxed(&background_state) == BACKGROUND_ON)
        store_relaxed(&background_state, BACKGROUND_WANTED);
}
