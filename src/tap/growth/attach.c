#include "tap.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct growth_ledger *ledger;
struct growth_tables *tables;
char program_path[LEDGER_PATH_SIZE];
unsigned page_shift;

// The bounds of this library, from the linker.
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

void *map_directly(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    long mapped = syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
    return (void *)mapped; // NOLINT(performance-no-int-to-ptr)
}

static char *map_ledger_and_tables(int fd, size_t size) {
    const int protection = PROT_READ | PROT_WRITE;
    char *both = map_directly(NULL, size + LARGEST_PAGE, protection,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (both == MAP_FAILED) return NULL;
    char *aligned = both + -(uintptr_t)both % LARGEST_PAGE;
    if (madvise(aligned + sizeof *ledger, sizeof tables->fresh, MADV_WIPEONFORK) == 0 &&
        map_directly(aligned, sizeof *ledger, protection, MAP_SHARED | MAP_FIXED, fd, 0) == aligned)
        return aligned;
    munmap(both, size + LARGEST_PAGE);
    return NULL;
}

void attach(const char *allocator) {
    const char *path = getenv(GROWTH_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return;
    size_t size = sizeof *ledger + sizeof *tables;
    char *both = map_ledger_and_tables(fd, size);
    close(fd);
    if (!both) return;

    ledger = (struct growth_ledger *)both;
    tables = (struct growth_tables *)(ledger + 1);
    page_shift = (unsigned)__builtin_ctz((unsigned)getpagesize());
    if (readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0) *program_path = '\0';
    memcpy(tables->allocator, allocator, strnlen(allocator, sizeof tables->allocator - 1));
    storage_note_extent(both, size);
    storage_note_extent(__ehdr_start, (uintptr_t)_end - (uintptr_t)__ehdr_start);
    atomic_compare_exchange_strong(&ledger->first_pid, &(int){0}, getpid());
}
