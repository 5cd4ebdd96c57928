#include "tap.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum tap_mode tap_mode;

static struct ledger *ledger;
static void *allocator;
static char program[LEDGER_PATH_SIZE];

const char *tap_program(void) {
    return program;
}

void *tap_map(size_t size) {
    int saved_errno = errno;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) madvise(memory, size, MADV_NOHUGEPAGE);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

static struct ledger *map_ledger(void) {
    const char *path = getenv(LEDGER_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return NULL;
    struct stat status;
    void *mapped = MAP_FAILED;
    if (fstat(fd, &status) == 0)
        mapped = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return mapped == MAP_FAILED ? NULL : mapped;
}

// Other libraries' constructors allocate before ours runs, so the first call prepares the tap.
// No second thread exists by then: making one allocates.
bool tap_prepare(void) {
    static bool preparing;
    if (preparing) return false;
    preparing = true;
    int saved_errno = errno;
    if (!allocator) allocator = calls_resolve();
    if (environ) { // the loader may allocate before libc has set it
        ledger = map_ledger();
        if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = '\0';
        bool counts = ledger && ledger->kind == LEDGER_CENSUS;
        if (counts && !census_start((struct census_ledger *)ledger)) {
            ledger = NULL;
            counts = false;
        }
        tap_mode = counts ? TAP_COUNTING : TAP_PASSING;
    }
    errno = saved_errno;
    preparing = false;
    return true;
}

__attribute__((constructor)) static void attach(void) {
    if (tap_mode == TAP_UNREADY) tap_prepare();
    if (!ledger) return;
    int saved_errno = errno;
    atomic_compare_exchange_strong(&ledger->first_pid, &(int){0}, getpid());
    bool reached = calls_reach_tap();
    tap_inside = IN_FUNCTION; // what libc allocates for us is not the program's
    if (!reached)
        memcpy(ledger->own_malloc, program, sizeof program);
    else if (ledger->kind == LEDGER_TIMING)
        sampler_start((struct timing_ledger *)ledger, allocator);
    ledger->images += reached;
    if (tap_mode == TAP_COUNTING) pthread_atfork(census_before_fork, NULL, census_after_fork);
    tap_inside = 0;
    errno = saved_errno;
}
