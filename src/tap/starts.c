// A program that the preload does not reach cannot say so itself, so its parent does. libc's
// functions call each other directly, so each way to start a program is wrapped.
#include "tap.h"

#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// Looked up at load time, because dlsym is not safe in a child of vfork.
static struct {
    __typeof__(execvpe) *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} next;

__attribute__((constructor)) static void resolve(void) {
    if (next.popen) return;
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    next.system = dlsym(RTLD_NEXT, "system");
    next.popen = dlsym(RTLD_NEXT, "popen");
}

static void before_start(const char *program, char *const environment[]) {
    resolve(); // another library's constructor may run before ours
    tap_note_start(program, environment);
}

TAP_EXPORT int execve(const char *path, char *const argv[], char *const environment[]) {
    before_start(path, environment);
    return (int)syscall(SYS_execve, path, argv, environment);
}

TAP_EXPORT int execvpe(const char *name, char *const argv[], char *const environment[]) {
    before_start(name, environment);
    return next.execvpe(name, argv, environment);
}

TAP_EXPORT int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

TAP_EXPORT int execvp(const char *name, char *const argv[]) {
    return execvpe(name, argv, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *program, const char *first, va_list rest,
                     bool environment_follows) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counting, const char *)) count++;
    va_end(counting);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *);
    return exec(program, argv, environment_follows ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, environment_follows)                                                 \
    TAP_EXPORT int name(const char *program, const char *first, ...) {                             \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, program, first, rest, environment_follows);                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

TAP_EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const argv[],
                           char *const environment[]) {
    before_start(path, environment);
    return next.posix_spawn(pid, path, actions, attributes, argv, environment);
}

TAP_EXPORT int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                            const posix_spawnattr_t *attributes, char *const argv[],
                            char *const environment[]) {
    before_start(name, environment);
    return next.posix_spawnp(pid, name, actions, attributes, argv, environment);
}

TAP_EXPORT int system(const char *command) {
    before_start("/bin/sh", environ);
    return next.system(command);
}

TAP_EXPORT FILE *popen(const char *command, const char *mode) {
    before_start("/bin/sh", environ);
    return next.popen(command, mode);
}

// Shells and forked workers end this way, which runs no destructor.
TAP_EXPORT void _exit(int status) {
    tap_note_usage();
    for (;;) syscall(SYS_exit_group, status);
}
