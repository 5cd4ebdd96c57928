// Interrupts each thread as it uses CPU time, and notes what it was doing. There are two sources:
//   perf_event_open  4,000 times a second, in user code only. That needs no privilege, and never
//                    makes a system call fail with EINTR. The samples that are missing measure the
//                    time in the kernel.
//   a CPU timer      at each clock tick, 100 to 1,000 times a second, as the thread returns to user
//                    code. It tells what the kernel was doing, and all the rest if perf is refused.
#include "tap.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

// The calling thread's time as the ticks have counted it: CPUCLOCK_PROF and CPUCLOCK_VIRT in the
// kernel's encoding of CPU clocks. getrusage scales these, which hides where the last tick fell.
enum { CLOCK_TICKED = -4, CLOCK_TICKED_USER = -3 };
enum { TIMER_PERIOD_NS = 100 * 1000 }; // under any tick, so that the timer fires at each

struct range {
    uintptr_t start, size;
};

static const char *const mapping_calls[] = {"mmap",     "munmap", "mremap",
                                            "mprotect", "brk",    "madvise"};
enum { MAPPING_CALLS = sizeof mapping_calls / sizeof *mapping_calls };

static struct timing_ledger *ledger;
static struct range tap_code, allocator_code, mapping_code[MAPPING_CALLS];
static pthread_key_t thread_key;

static _Thread_local struct {
    bool running, has_timer;
    timer_t timer;
    void *perf_page; // NULL without perf_event_open
    int perf_fd;     // as it was before it was closed: its signals still name it
    uint64_t cpu_ns, ticked_ns, ticked_user_ns;
} thread;

static bool holds(struct range range, uintptr_t address) {
    return address - range.start < range.size;
}

struct interruption {
    uintptr_t pc;
    bool after_system_call;
};

static struct interruption interruption_of(const ucontext_t *context) {
#if defined(__x86_64__)
    // The syscall instruction leaves its return address in rcx; a restart steps back over it.
    const greg_t *registers = context->uc_mcontext.gregs;
    greg_t ahead = registers[REG_RCX] - registers[REG_RIP];
    return (struct interruption){(uintptr_t)registers[REG_RIP], ahead == 0 || ahead == 2};
#elif defined(__aarch64__)
    const uint32_t svc = 0xd4000001, *pc = (const uint32_t *)context->uc_mcontext.pc;
    return (struct interruption){(uintptr_t)pc, (uintptr_t)pc % TAP_PAGE && pc[-1] == svc};
#else
    (void)context;
    return (struct interruption){0};
#endif
}

static enum code code_at(uintptr_t pc) {
    if (holds(tap_code, pc)) return CODE_TAP;
    return tap_inside || holds(allocator_code, pc) ? CODE_ALLOCATOR : CODE_PROGRAM;
}

// A thread that is in the kernel without a system call is there for a fault.
static bool is_memory_work(struct interruption at) {
    bool found = !at.after_system_call || code_at(at.pc) == CODE_ALLOCATOR;
    for (size_t i = 0; i < MAPPING_CALLS; i++) found |= holds(mapping_code[i], at.pc);
    return found;
}

static uint64_t advance(uint64_t *last, clockid_t clock) {
    uint64_t now = clock_ns(clock), elapsed = now - *last;
    *last = now;
    return elapsed;
}

static void note_cpu_time(void) {
    uint64_t elapsed = advance(&thread.cpu_ns, CLOCK_THREAD_CPUTIME_ID);
    if (ledger->head.paused) return;
    ledger->followed_ns += elapsed;
    if (thread.perf_page) ledger->sampled_ns += elapsed;
}

static void note_tick(struct interruption at) {
    uint64_t all = advance(&thread.ticked_ns, CLOCK_TICKED);
    uint64_t user = advance(&thread.ticked_user_ns, CLOCK_TICKED_USER);
    if (ledger->head.paused || !all) return;
    if (2 * user < all) ++*(is_memory_work(at) ? &ledger->memory_ticks : &ledger->other_ticks);
    if (thread.perf_page) return;
    ledger->timer_samples++;
    ledger->sampled_ns += all;
    ledger->user_ns[code_at(at.pc)] += user;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    bool is_tick = info->si_code == SI_TIMER && info->si_value.sival_ptr == &thread;
    bool is_perf = info->si_code == POLL_IN && info->si_fd == thread.perf_fd;
    if (!is_tick && !is_perf) signals_pass_on(info, context);
    if ((!is_tick && !is_perf) || !thread.running) return;
    struct interruption at = interruption_of(context);
    note_cpu_time();
    if (is_tick) {
        note_tick(at);
    } else if (!ledger->head.paused) {
        ledger->perf_samples++;
        ledger->user_ns[code_at(at.pc)] += SAMPLE_PERIOD_NS;
    }
}

// A mapping keeps the event alive in place of its descriptor. The program can then neither see nor
// close it, and neither a fork nor an exec carries it on.
static void *open_perf_event(pid_t tid) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = SAMPLE_PERIOD_NS,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    thread.perf_fd = fd;
    void *page = MAP_FAILED;
    if (fd >= 0 && fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
        fcntl(fd, F_SETSIG, SAMPLE_SIGNAL) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) ledger->perf_error = errno;
    if (fd >= 0) close(fd);
    return page == MAP_FAILED ? NULL : page;
}

static void begin_thread(void) {
    int saved_errno = errno;
    pid_t tid = (pid_t)syscall(SYS_gettid);
    thread.running = false;
    thread.perf_page = ledger->timer_only ? NULL : open_perf_event(tid);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &thread,
                             ._sigev_un._tid = tid};
    struct timespec period = {.tv_nsec = TIMER_PERIOD_NS};
    thread.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) == 0;
    if (thread.has_timer)
        timer_settime(thread.timer, 0, &(struct itimerspec){period, period}, NULL);
    pthread_setspecific(thread_key, &thread);
    signals_unblock();
    advance(&thread.ticked_ns, CLOCK_TICKED);
    advance(&thread.ticked_user_ns, CLOCK_TICKED_USER);
    advance(&thread.cpu_ns, CLOCK_THREAD_CPUTIME_ID);
    if (!ledger->head.paused) ledger->loading_ns += thread.cpu_ns;
    atomic_signal_fence(memory_order_seq_cst);
    thread.running = true;
    errno = saved_errno;
}

// The second field of schedstat; 0 on a kernel without it.
static uint64_t queued_ns(void) {
    char text[64] = "";
    int fd =
        (int)syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    syscall(SYS_read, fd, text, sizeof text - 1); // libc's read could act on a cancellation
    syscall(SYS_close, fd);
    return strtoull(text + strcspn(text, " "), NULL, 10);
}

// The time since the last sample was not sampled: it would all pass for the kernel's.
static void end_thread(void *unused) {
    (void)unused;
    if (!thread.running) return;
    thread.running = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (thread.has_timer) timer_delete(thread.timer);
    if (thread.perf_page) munmap(thread.perf_page, (size_t)getpagesize());
    thread.perf_page = NULL;
    note_cpu_time();
    if (!ledger->head.paused) ledger->queued_ns += queued_ns();
}

static uint64_t usage_ns(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

// Registered before any of the program's, so it runs after them. What the process uses from here
// on goes to unmapping its memory.
static void end_process(int status, void *unused) {
    (void)status;
    end_thread(unused);
    if (getpid() == ledger->head.first_pid)
        ledger->at_exit_ns = usage_ns(RUSAGE_SELF) + usage_ns(RUSAGE_CHILDREN);
}

struct thread_start {
    void *(*function)(void *);
    void *argument;
};

static void *run_thread(void *argument) {
    struct thread_start start = *(struct thread_start *)argument;
    munmap(argument, sizeof start);
    begin_thread();
    return start.function(start.argument);
}

// The arguments travel outside the heap, which must stay as the program would have it.
TAP_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                              void *(*function)(void *), void *argument) {
    static __typeof__(pthread_create) *_Atomic next;
    if (!next) next = dlsym(RTLD_NEXT, "pthread_create");
    struct thread_start *start = ledger ? tap_map(sizeof *start) : NULL;
    if (!start) return next(id, attributes, function, argument);
    *start = (struct thread_start){function, argument};
    int error = next(id, attributes, run_thread, start);
    if (error) munmap(start, sizeof *start);
    return error;
}

// A library that is nothing but an allocator has threads and entry points of its own, which the
// flag does not cover.
static int find_code(struct dl_phdr_info *object, size_t size, void *allocator) {
    (void)size;
    const char *preloaded = getenv("LD_PRELOAD"), *name = basename(object->dlpi_name);
    bool is_dedicated = !strstr(name, "libc.so") &&
                        (strstr(name, "alloc") || (preloaded && strstr(preloaded, name)));
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        struct range code = {object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        if (segment->p_type != PT_LOAD) continue;
        if (holds(code, (uintptr_t)find_code)) tap_code = code;
        if (is_dedicated && holds(code, (uintptr_t)allocator)) allocator_code = code;
    }
    return 0;
}

static struct range function_code(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (function) dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT);
    return (struct range){(uintptr_t)function, symbol ? symbol->st_size : 0};
}

void sampler_start(struct timing_ledger *mapped, const void *allocator) {
    dl_iterate_phdr(find_code, (void *)allocator);
    for (size_t i = 0; i < MAPPING_CALLS; i++) mapping_code[i] = function_code(mapping_calls[i]);
    pthread_key_create(&thread_key, end_thread);
    pthread_atfork(NULL, NULL, begin_thread);
    on_exit(end_process, NULL);
    ledger = mapped;
    signals_claim(on_signal);
    begin_thread();
}
