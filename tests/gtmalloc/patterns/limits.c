/* Hosts that limit a process. A pattern ends with status 1 where the limit stops it. */
#include "patterns.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_limit(int resource, size_t bytes) {
    if (setrlimit(resource, &(struct rlimit){bytes, bytes})) fail("setrlimit");
}

/* The limit, which root ignores, counts address space whether or not it is touched. */
static double lock_all(const size_t *arguments) {
    enum { NOBODY = 65534 };
    size_t size = arguments[2];
    set_limit(RLIMIT_MEMLOCK, 8 * MIB);
    if (geteuid() == 0 && setuid(NOBODY)) fail("setuid");
    build_list(arguments[0], size, size);
    if (mlockall(MCL_CURRENT | MCL_FUTURE)) fail("mlockall");
    for (int round = 0; round < 3; round++) free_list(build_list(arguments[1], size, size), 0);
    return status_mib("VmLck:");
}

/* What is resident once all is freed, with a few blocks still locked. */
static double locked_pages(const size_t *arguments) {
    size_t count = arguments[0];
    void **lists = outside_heap(count * sizeof *lists);
    for (size_t i = 0; i < count; i++) {
        lists[i] = build_list(arguments[1] / count, arguments[2], arguments[2]);
        if (mlock(lists[i], sizeof(void *))) fail("mlock");
    }
    for (size_t i = 0; i < count; i++) free_list(lists[i], 0);
    malloc_trim(0);
    return resident_mib();
}

/* The heap and the program's own mapping take turns in a space that can't hold both. */
static double address_space(const size_t *arguments) {
    size_t bytes = arguments[0];
    set_limit(RLIMIT_AS, (size_t)(status_mib("VmSize:") * MIB) + bytes * 3 / 2);
    for (int round = 0; round < 2; round++) {
        free_list(build_list(bytes, arguments[1], arguments[1]), 0);
        malloc_trim(0);
        void *own = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (own == MAP_FAILED || munmap(own, bytes)) fail("mmap");
    }
    return status_mib("VmSize:");
}

/* A scratch buffer is used a few times, and then the program maps as much for itself. */
static double mapping_after_scratch(const size_t *arguments) {
    size_t bytes = arguments[0];
    set_limit(RLIMIT_AS, (size_t)(status_mib("VmSize:") * MIB) + bytes * 3 / 2);
    for (int round = 0; round < 4; round++) free(touched(bytes));
    if (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        fail("mmap");
    return 0;
}

/* Buffers are enlarged, and so move. Returns the addresses that are then mapped, in MiB. */
static double addresses_after_moves(const size_t *arguments) {
    enum { COUNT = 10 };
    char *buffers[COUNT];
    for (size_t i = 0; i < COUNT; i++) buffers[i] = touched(arguments[0]);
    for (size_t i = 0; i < COUNT; i++) checked(realloc(buffers[i], arguments[1]));
    return status_mib("VmSize:");
}

/* Buffers for a device are kept from children, and freed so. The figure is the child's status. */
static double child_after_dontfork(const size_t *arguments) {
    size_t bytes = arguments[0];
    for (int round = 0; round < 5; round++) {
        char *block = aligned_alloc(PAGE, bytes);
        if (!block || madvise(memset(block, 1, arguments[1]), bytes, MADV_DONTFORK))
            fail("madvise");
        free(block);
    }
    int status = 0;
    if (fork() == 0) _exit(!filled(bytes) || !build_list(4 * MIB, 3000, 3000));
    if (wait(&status) < 0) fail("wait");
    return status;
}

/* As OpenSSH's sandbox does, refuses every mmap flag but a few, and advice that it doesn't know.
 * The figure is what stays resident. */
static double sandbox(const size_t *arguments) {
    enum { KNOWN_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_FIXED_NOREPLACE };
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 5),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, ~(uint32_t)KNOWN_FLAGS, 2, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MADV_DONTNEED, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps}))
        fail("seccomp");
    free_list(build_list(arguments[0], arguments[1], arguments[1]), 0);
    malloc_trim(0);
    return resident_mib();
}

const struct pattern limit_patterns[] = {
    {"lock-all", "BYTES_BEFORE BYTES_AFTER SIZE", lock_all},
    {"locked-pages", "COUNT BYTES SIZE", locked_pages},
    {"address-space", "BYTES SIZE", address_space},
    {"mapping-after-scratch", "SIZE", mapping_after_scratch},
    {"addresses-after-moves", "SIZE LAST_SIZE", addresses_after_moves},
    {"child-after-dontfork", "SIZE USED", child_after_dontfork},
    {"sandbox", "BYTES SIZE", sandbox},
    {0},
};
