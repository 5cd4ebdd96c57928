#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void fail(const char *what) {
    fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, what, strerror(errno));
    _exit(1);
}

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(2);
}

double number_argument(const char *name, const char *text, double least, double most) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        refuse("%s is \"%s\"; give a number from %g to %g", name, text, least, most);
    return value;
}

double scale_argument(const char *text) {
    return number_argument("SCALE", text, 1e-4, 1e4);
}

long scaled(double count, double scale) {
    return count * scale < 1 ? 1 : (long)(count * scale);
}

void print_figure(const char *name, double value, const char *unit) {
    if (printf("%s %.3f %s\n", name, value, unit) < 0 || fflush(stdout)) fail("standard output");
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Reads without stdio, which would allocate. */
double field_mib(const char *file, const char *field) {
    char text[4096] = {0};
    int fd = open(file, O_RDONLY);
    if (fd < 0 || read(fd, text, sizeof text - 1) < 0) fail(file);
    close(fd);
    const char *found = strstr(text, field);
    if (!found) {
        errno = ENODATA;
        fail(field);
    }
    return strtod(found + strlen(field), NULL) / KIB;
}

double status_mib(const char *field) {
    return field_mib("/proc/self/status", field);
}

double resident_mib(void) {
    const char *file = "/proc/self/smaps_rollup";
    return field_mib(file, "Anonymous:") + field_mib(file, "Pss_Shmem:");
}

double private_mib(void) {
    return field_mib("/proc/self/smaps_rollup", "Private_Dirty:");
}

void *outside_heap(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED) fail("mmap");
    return memory;
}

void reap(pid_t child) {
    int status;
    if (child < 0) fail("fork");
    if (waitpid(child, &status, 0) < 0) fail("waitpid");
    if (status == 0) return;
    fprintf(stderr, "%s: a child %s %d\n", program_invocation_short_name,
            WIFEXITED(status) ? "exited with status" : "was killed by signal",
            WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    _exit(1);
}

pthread_t start_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, work, argument);
    if (!error) return thread;
    errno = error;
    fail("pthread_create");
}

struct job {
    void (*work)(int index);
    int index;
    pthread_t thread;
};

static void *run_job(void *argument) {
    const struct job *job = argument;
    job->work(job->index);
    return NULL;
}

void in_threads(int count, void (*work)(int index)) {
    struct job jobs[count];
    for (int i = 0; i < count; i++) {
        jobs[i] = (struct job){.work = work, .index = i};
        jobs[i].thread = start_thread(run_job, &jobs[i]);
    }
    for (int i = 0; i < count; i++) pthread_join(jobs[i].thread, NULL);
}
