#include "tap.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// A process that is killed says nothing at its end, so usage is also noted along the way.
enum { ALLOCATIONS_BETWEEN_NOTES = 1 << 14 };

static struct proof_file *file; // NULL until attached, and outside a proof run
static char self[PROOF_PATH_SIZE];
static pid_t own_pid; // differs from getpid() in a child of vfork
static bool served, forked;
static _Atomic uint64_t early_allocations;
static _Atomic int64_t live;
static _Atomic uint64_t noted_cpu_ns;

static void raise_to(_Atomic uint64_t *peak, uint64_t value) {
    uint64_t seen = *peak;
    while (seen < value && !atomic_compare_exchange_weak(peak, &seen, value)) continue;
}

static void copy_text(char *to, size_t size, const char *from) {
    size_t length = strnlen(from, size - 1);
    memcpy(to, from, length);
    to[length] = '\0';
}

static void add_note(enum proof_event event, const char *program, const char *other,
                     const char *version) {
    for (unsigned i = 0; i < file->note_count && i < PROOF_NOTES; i++) {
        const struct proof_note *note = &file->notes[i];
        if (note->event == (int)event && strcmp(note->program, program) == 0 &&
            strcmp(note->other, other) == 0)
            return;
    }
    unsigned index = file->note_count++;
    if (index >= PROOF_NOTES) return;
    struct proof_note *note = &file->notes[index];
    note->first_process = getpid() == file->first_pid;
    copy_text(note->program, sizeof note->program, program);
    copy_text(note->other, sizeof note->other, other);
    copy_text(note->version, sizeof note->version, version);
    note->event = event;
}

void tap_count_allocation(void) {
    if (!file)
        early_allocations++;
    else if (++file->allocations % ALLOCATIONS_BETWEEN_NOTES == 0)
        tap_note_usage();
}

void tap_count_live(int64_t change) {
    int64_t now = atomic_fetch_add(&live, change) + change;
    if (file && change > 0 && now > 0) raise_to(&file->peak_live, (uint64_t)now);
}

void tap_note_dlopen(int flags) {
    if (file && flags & RTLD_DEEPBIND) file->deep_bound = true;
}

// The third field of statm counts the resident pages that files and shared memory back.
static uint64_t file_resident_bytes(void) {
    char text[128] = "";
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    char *field = text;
    uint64_t pages = 0;
    for (int i = 0; i < 3 && length > 0; i++) pages = strtoull(field, &field, 10);
    return pages * (uint64_t)getpagesize();
}

static int add_static_data(struct dl_phdr_info *object, size_t size, void *total) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_W) *(uint64_t *)total += part->p_filesz;
    return 0;
}

// Libraries' data turns private when it is relocated, and large ones have megabytes of it.
static uint64_t static_data_bytes(void) {
    uint64_t total = 0;
    if (!forked) dl_iterate_phdr(add_static_data, &total); // a fork may have left its lock held
    return total;
}

__attribute__((destructor)) void tap_note_usage(void) {
    if (!file || !served || getpid() != own_pid) return;
    int saved_errno = errno;
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    uint64_t now = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    file->served_cpu_ns += now - atomic_exchange(&noted_cpu_ns, now);
    raise_to(&file->file_resident, file_resident_bytes() + static_data_bytes());
    errno = saved_errno;
}

// The loader heeds the last LD_PRELOAD of an environment.
static bool passes_tap_on(char *const environment[]) {
    bool preloaded = false, named = false;
    for (char *const *entry = environment; entry && *entry; entry++) {
        if (strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0)
            preloaded = strstr(*entry, TAP_FILE_NAME) != NULL;
        if (strncmp(*entry, PROOF_VARIABLE "=", strlen(PROOF_VARIABLE "=")) == 0) named = true;
    }
    return preloaded && named;
}

void tap_note_start(const char *program, char *const environment[]) {
    if (!file || !program) return;
    bool is_path = strchr(program, '/') != NULL;
    if (is_path && access(program, X_OK) != 0) return;
    char path[PROOF_PATH_SIZE] = "";
    size_t length = 0;
    if (is_path && program[0] != '/' && getcwd(path, sizeof path - 1)) {
        length = strlen(path);
        path[length++] = '/';
    }
    copy_text(path + length, sizeof path - length, program);
    add_note(passes_tap_on(environment) ? PROOF_STARTED : PROOF_DROPPED, path, self, "");
}

static void *symbol_in(const char *library, const char *name) {
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol && strcmp(tap_object_of(symbol), library) == 0 ? symbol : NULL;
}

static void ask_version(const char *library, char version[PROOF_VERSION_SIZE]) {
    const char *(*plain)(void) = symbol_in(library, "gt_version");
    if (!plain) plain = symbol_in(library, "gnu_get_libc_version");
    const char *(*tcmalloc)(int *, int *, const char **) = symbol_in(library, "tc_version");
    int (*jemalloc)(const char *, void *, size_t *, void *, size_t) = symbol_in(library, "mallctl");
    int (*mimalloc)(void) = symbol_in(library, "mi_version");

    const char *text = plain ? plain() : tcmalloc ? tcmalloc(NULL, NULL, NULL) : "";
    size_t size = sizeof text;
    if (jemalloc) jemalloc("version", &text, &size, NULL, 0);
    text += strcspn(text, "0123456789");
    snprintf(version, PROOF_VERSION_SIZE, "%.*s", (int)strcspn(text, "- "), text);
    if (mimalloc) {
        // The digits are major, minor and patch; later releases widened the last two.
        int number = mimalloc();
        int patches = number < 1000 ? 10 : 100, minors = number < 10000 ? 10 : 100;
        snprintf(version, PROOF_VERSION_SIZE, "%d.%d.%d", number / patches / minors,
                 number / patches % minors, number % patches);
    }
}

static void after_fork(void) {
    forked = true;
    own_pid = getpid();
    noted_cpu_ns = 0;
    file->several_processes = true;
}

static struct proof_file *map_file(void) {
    const char *path = getenv(PROOF_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return NULL;
    void *mapped = mmap(NULL, sizeof *file, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return mapped == MAP_FAILED ? NULL : mapped;
}

__attribute__((constructor)) static void attach(void) {
    int saved_errno = errno;
    uint64_t programs_allocations = early_allocations;
    struct proof_file *mapped = map_file();
    if (mapped && readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        own_pid = getpid();
        pthread_atfork(NULL, NULL, after_fork);
        served = tap_sees_malloc();
        const char *library = tap_object_of(dlsym(served ? RTLD_NEXT : RTLD_DEFAULT, "malloc"));
        char version[PROOF_VERSION_SIZE];
        ask_version(library, version);
        dlerror(); // the program must not find the errors of our look-ups

        // Attached only now, so that the look-ups' allocations are not counted.
        file = mapped;
        file->allocations += programs_allocations;
        atomic_compare_exchange_strong(&file->first_pid, &(int){0}, own_pid);
        if (file->first_pid != own_pid) file->several_processes = true;
        add_note(served ? PROOF_SERVED : PROOF_OWN_MALLOC, self, library, version);
        tap_note_usage();
    }
    errno = saved_errno;
}
