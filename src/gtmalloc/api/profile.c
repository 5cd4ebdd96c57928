/* Writes the heap profile in gperftools' heap_v2 text format, a line for each sample. */
#include "api/profile.h"

#include "alloc/samples.h"
#include "base/os.h"
#include "base/text.h"
#include "gtmalloc.h"
#include "thread/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_INTERVAL MIB

#define VARIABLE "GTMALLOC_PROFILE="
/* Follows the file's name in the variable that children inherit, with the owner's process id. */
#define OWNER_MARK "%owner="

enum { LONGEST_PID = 10 };

/* Set before any other thread exists. */
static char file[PATH_MAX] BULKY;
static pid_t file_owner; /* 0 while there is no file. Other processes add their ids to the name. */

void gt_profile_start(size_t interval) {
    /* pprof scales all samples by one interval, so the first one stands. */
    size_t off = 0;
    interval = interval ? min_size(interval, SIZE_BEYOND_HOPE) : DEFAULT_INTERVAL;
    atomic_compare_exchange_strong(&samples_interval, &off, interval);
    thread_watch_allocations();
}

bool profile_set_file(const char *value) {
    const char *mark = strstr(value, OWNER_MARK);
    size_t name_length = mark ? (size_t)(mark - value) : strlen(value);
    size_t length = value[0] != '/' && getcwd(file, sizeof file - 1) ? strlen(file) : 0;
    if (length) file[length++] = '/';
    if (name_length >= sizeof file - length) return false;
    *(char *)mempcpy(file + length, value, name_length) = '\0';
    unsigned owner = 0;
    for (const char *at = mark ? mark + strlen(OWNER_MARK) : ""; *at >= '0' && *at <= '9'; at++)
        owner = owner * 10 + (unsigned)(*at - '0');
    file_owner = owner ? (pid_t)owner : getpid();
    return true;
}

static char *add_pid(char *end, pid_t pid) {
    struct text digits = {0};
    text_add_number(&digits, (uint32_t)pid, 0);
    end = mempcpy(end, digits.buffer, digits.length);
    *end = '\0';
    return end;
}

/* The entry is replaced in the array itself: setenv allocates, and libc has yet to set `environ`.
 */
void profile_tell_children(char **environment) {
    static char entry[sizeof VARIABLE + PATH_MAX + sizeof OWNER_MARK + LONGEST_PID] BULKY;
    if (strstr(file, "%p")) return;
    add_pid(stpcpy(stpcpy(stpcpy(entry, VARIABLE), file), OWNER_MARK), file_owner);
    for (; *environment; environment++)
        if (strncmp(*environment, VARIABLE, strlen(VARIABLE)) == 0) *environment = entry;
}

struct totals {
    size_t samples, bytes;
};

/* "live: bytes [all: bytes] @". Only live samples are kept, so the two pairs are the same. */
static void add_counts(struct text *text, struct totals totals) {
    for (int pair = 0; pair < 2; pair++) {
        text_add_number(text, totals.samples, 0);
        text_add(text, ": ");
        text_add_number(text, totals.bytes, 0);
        text_add(text, pair ? "] @" : " [");
    }
}

static void count_sample(const struct sample *sample, void *context) {
    struct totals *totals = context;
    totals->samples++;
    totals->bytes += sample->size;
}

static void add_sample(const struct sample *sample, void *text) {
    add_counts(text, (struct totals){1, sample->size});
    for (size_t i = 0; i < SAMPLE_FRAMES && sample->frames[i]; i++) {
        text_add(text, " ");
        /* pprof steps back into the call from every return address but the first. */
        text_add_address(text, (const char *)sample->frames[i] - (i == 0));
    }
    text_add(text, "\n");
}

/* Without /proc the profile is still valid, but pprof can name no function in a library. */
static void add_mappings(struct text *text) {
    text_add(text, "\nMAPPED_LIBRARIES:\n");
    int maps = os_open("/proc/self/maps", O_RDONLY);
    if (maps < 0) return;
    while (text_flush(text) && (text->length = os_read(maps, text->buffer, sizeof text->buffer)))
        continue;
    os_close(maps);
}

/* Needs the samples' lock, and is safe in a signal handler. Returns 0, or the error number. */
static int write_profile(const char *path) {
    struct text text = {.fd = os_open(path, O_WRONLY | O_CREAT | O_TRUNC)};
    if (text.fd < 0) return -text.fd;
    struct totals totals = {0};
    samples_for_each(count_sample, &totals);
    text_add(&text, "heap profile: ");
    add_counts(&text, totals);
    text_add(&text, " heap_v2/");
    text_add_number(&text, load_relaxed(&samples_interval), 0);
    text_add(&text, "\n");
    samples_for_each(add_sample, &text);
    add_mappings(&text);
    text_flush(&text);
    os_close(text.fd);
    return text.error;
}

static int write_to_file(void) {
    static char path[PATH_MAX + LONGEST_PID + 1] BULKY; /* Under the samples' lock. */
    const char *mark = strstr(file, "%p");
    if (mark)
        stpcpy(add_pid(mempcpy(path, file, (size_t)(mark - file)), getpid()), mark + 2);
    else if (getpid() != file_owner)
        add_pid(stpcpy(stpcpy(path, file), "."), getpid());
    else
        return write_profile(file);
    return write_profile(path);
}

static int dump(const char *path) {
    samples_lock();
    int error = path ? write_profile(path) : write_to_file();
    samples_unlock();
    return error;
}

int gt_profile_dump(const char *path) {
    int error = samples_are_on() && (path || file_owner) ? dump(path) : EINVAL;
    if (!error) return 0;
    errno = error;
    return -1;
}

static void complain(const char *cause, const char *advice) {
    struct text text = {.fd = text_stderr()};
    text_add(&text, "gtmalloc: cannot write the profile to ");
    text_add_untrusted(&text, file, sizeof file);
    text_add(&text, ": ");
    text_add(&text, cause);
    text_add(&text, advice);
    text_flush(&text);
}

#define FILE_ADVICE "; set GTMALLOC_PROFILE to a file that can be written\n"

void profile_write_at_exit(void) {
    if (!file_owner) return;
    struct totals totals = {0};
    samples_lock();
    samples_for_each(count_sample, &totals);
    /* Each little program that a script starts would leave an empty file. */
    bool is_wanted = totals.samples || getpid() == file_owner || strstr(file, "%p");
    int error = is_wanted ? write_to_file() : 0;
    samples_unlock();
    if (error) complain(strerror(error), FILE_ADVICE);
}

/* The code that the signal interrupted may be what holds the lock, so the wait has an end. */
static bool lock_from_handler(void) {
    enum { TRIES = 50, PAUSE_MS = 2 };
    for (int tries = 0; tries < TRIES; tries++) {
        if (samples_try_lock()) return true;
        poll(NULL, 0, PAUSE_MS);
    }
    return false;
}

static void on_signal(int number) {
    (void)number;
    int saved = errno;
    if (lock_from_handler()) {
        int error = write_to_file();
        samples_unlock();
        if (error) complain("it could not be opened or written", FILE_ADVICE);
    } else {
        complain("a sample was being taken", "; send the signal again\n");
    }
    errno = saved;
}

void profile_write_on_signal(int number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}
