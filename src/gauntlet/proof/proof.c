#include "proof/proof.h"

#include "base/text.h"
#include "process/binary.h"
#include "process/install.h"
#include "proof/wrappers.h"
#include "tap/proof.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// As much as a wrapper script and the small programs that it calls may use.
#define ERRAND_SECONDS 0.05
#define ERRAND_ALLOCATIONS 20000

// The file that the kernel runs for a program: for a script, its interpreter.
static char *executable_of(const char *program) {
    char *path = program_find(program, NULL), start[256] = "";
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd >= 0 && read(fd, start, sizeof start - 1) > 0 && text_starts_with(start, "#!")) {
        char *interpreter = start + 2 + strspn(start + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        string_set(&path, interpreter);
    }
    if (fd >= 0) close(fd);
    return path ? path : xstrdup(program);
}

static bool gains_privileges(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

bool program_takes_preload(const char *program, struct error *why) {
    char *path = executable_of(program);
    struct binary binary = binary_inspect(path);
    bool takes = true;
    if (binary.is_elf && !binary.is_native)
        takes = error_set(why, "%s is built for another architecture than the allocator", path);
    else if (binary.is_elf && !binary.has_loader && !text_starts_with(basename(path), "ld-"))
        takes = error_set(why,
                          "%s is statically linked, so nothing can be preloaded; link it "
                          "dynamically, or link each allocator in and compare the builds",
                          path);
    else if (gains_privileges(path))
        takes = error_set(why,
                          "%s gains privileges (setuid, setgid or capabilities), so the loader "
                          "drops LD_PRELOAD; use a copy without them",
                          path);
    free(path);
    return takes;
}

static bool has_own_malloc(const char *program, struct error *why) {
    return error_set(why,
                     "%s has its own malloc, which no preload can replace; build it without, or "
                     "compare builds",
                     program);
}

bool program_leaves_malloc(const char *program, struct error *why) {
    char *path = executable_of(program);
    bool leaves = !binary_inspect(path).defines_malloc || has_own_malloc(path, why);
    free(path);
    return leaves;
}

static bool is_real_program(const char *program) {
    char *path = executable_of(program), *real = realpath(path, NULL);
    bool is_real = real && !is_wrapper(real);
    free(real);
    free(path);
    return is_real;
}

static bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

// Whether the note is of a program that the allocator did not reach. If so, says why.
static bool shows_escape(const struct proof_note *note, const char *library, struct error *why) {
    switch (atomic_load(&note->event)) {
    case PROOF_SERVED:
        if (!library || same_file(note->other, library)) return false;
        error_format(why, "%s was served by %s: the loader did not take %s; check it with ldd",
                     note->program, note->other, library);
        return true;
    case PROOF_OWN_MALLOC:
        if (library && same_file(note->other, library)) return false;
        if (strstr(basename(note->other), ".so"))
            error_format(why, "%s gets its malloc from %s, which comes before the allocator",
                         note->program, note->other);
        else
            has_own_malloc(note->program, why);
        return true;
    case PROOF_DROPPED:
        error_format(why,
                     "the wrapper %s drops LD_PRELOAD before it starts %s; run the program "
                     "directly, or make the wrapper pass its environment on",
                     note->other, note->program);
        return true;
    case PROOF_STARTED:
        return !program_takes_preload(note->program, why);
    default:
        return false;
    }
}

static void name_server(struct evidence *evidence, const struct proof_note *note) {
    bool in_program = note->event == PROOF_OWN_MALLOC && !strstr(basename(note->other), ".so");
    string_set(&evidence->library, in_program ? note->program : note->other);
    string_set(&evidence->version, note->version[0] ? note->version : NULL);
    free(evidence->served_by);
    evidence->served_by =
        in_program ? xstrdup("its own malloc") : allocator_describe(note->other, note->version);
}

static void list_served(struct evidence *evidence, const struct proof_file *file,
                        const struct proof_note *main) {
    for (unsigned i = 0; i < file->note_count && i < PROOF_NOTES; i++) {
        const struct proof_note *note = &file->notes[i];
        bool ran = note->event == PROOF_SERVED || note->event == PROOF_OWN_MALLOC;
        if (note != main && (!ran || is_wrapper(note->program))) continue;
        facts_set(&evidence->served, note->program,
                  strstr(basename(note->other), ".so") || note->event == PROOF_SERVED
                      ? note->other
                      : note->program);
    }
}

// What the notes add up to.
struct tally {
    const struct proof_note *main; // the program that best stands for the run
    bool served_real_program, first_process_escaped;
    char *escape; // why one program was not served
};

// A real program outranks a wrapper; among those, one that brings its own allocator stands out.
static int prominence(const struct proof_note *note) {
    if (is_wrapper(note->program)) return 0;
    return 1 + note->first_process + !text_starts_with(basename(note->other), "libc.so");
}

static struct tally tally_notes(const struct proof_file *file, const char *library) {
    struct tally tally = {0};
    const struct proof_note *started = NULL;
    for (unsigned i = 0; i < file->note_count && i < PROOF_NOTES; i++) {
        const struct proof_note *note = &file->notes[i];
        bool ran = note->event == PROOF_SERVED || note->event == PROOF_OWN_MALLOC;
        if (ran && (!tally.main || prominence(note) >= prominence(tally.main))) tally.main = note;
        struct error why;
        if (shows_escape(note, library, &why)) {
            if (!tally.escape || (note->first_process && !tally.first_process_escaped))
                string_set(&tally.escape, why.text);
            tally.first_process_escaped |= note->first_process;
        } else if (ran && !is_wrapper(note->program)) {
            tally.served_real_program = true;
        } else if (note->event == PROOF_STARTED && !started && is_real_program(note->program)) {
            started = note;
        }
    }
    if (started && !tally.served_real_program && !tally.escape)
        tally.escape = xformat("%s did not load what LD_PRELOAD named, perhaps because %s hides it "
                               "by changing the user or the root folder; run the program directly",
                               started->program, started->other);
    return tally;
}

// Whether the processes that the allocator missed did the real work. A server is killed before it
// can say what it used, so there it is the first process that counts.
static bool escape_matters(const struct tally *tally, const struct proof_file *file,
                           const struct trial *trial, const struct outcome *outcome) {
    if (trial->benchmark->server.commands.count)
        return !tally->served_real_program || tally->first_process_escaped;
    double cpu = readings_get(&outcome->readings, METRIC_USER) +
                 readings_get(&outcome->readings, METRIC_SYSTEM);
    double served_cpu = (double)file->served_cpu_ns / 1e9;
    bool only_errands = served_cpu < ERRAND_SECONDS && file->allocations < ERRAND_ALLOCATIONS;
    return only_errands || served_cpu < cpu / 2;
}

static void weigh(const struct proof_file *file, const struct trial *trial,
                  const struct outcome *outcome, struct evidence *evidence) {
    const char *library = trial->variant->allocator.path;
    struct tally tally = tally_notes(file, library);
    *evidence = (struct evidence){.tap_loaded = tally.main != NULL,
                                  .several_processes = file->several_processes,
                                  .deep_bound = file->deep_bound,
                                  .allocations = file->allocations,
                                  .peak_live = (double)file->peak_live,
                                  .file_resident = (double)file->file_resident};
    struct error why;
    if (!tally.main) {
        if (!library || !outcome->subject) return;
        if (!program_takes_preload(outcome->subject, &why))
            evidence->refusal = xstrdup(why.text);
        else if (!outcome->failed)
            evidence->refusal = xformat("%s did not load what LD_PRELOAD named", outcome->subject);
        return;
    }
    bool missed = tally.escape && escape_matters(&tally, file, trial, outcome);
    if (!missed || tally.main->event == PROOF_OWN_MALLOC) name_server(evidence, tally.main);
    if (!missed) list_served(evidence, file, tally.main);
    if (library) string_set(missed ? &evidence->refusal : &evidence->unserved, tally.escape);
    free(tally.escape);
}

bool proof_take(struct workspace *workspace, struct trial trial, struct outcome *outcome,
                struct evidence *evidence, struct error *error) {
    *outcome = (struct outcome){0};
    *evidence = (struct evidence){0};
    char *tap = install_path(PROOF_TAP_PART), *path = workspace_new_path(workspace);
    string_list variables = {0};
    vector_push(&variables, xformat(PROOF_VARIABLE "=%s", path));
    trial.instrument = tap;
    trial.instrument_variables = &variables;
    trial.skip_idle = true;

    struct proof_file *file = NULL;
    if (access(tap, R_OK) != 0)
        error_format(error, "%s is missing; build or install Gauntlet again", tap);
    else
        file = shared_file_create(path, sizeof *file, error);
    bool ran = file && trial_run(workspace, &trial, outcome, error);
    if (ran) weigh(file, &trial, outcome, evidence);
    if (file) munmap(file, sizeof *file);
    unlink(path);
    string_list_free(&variables);
    free(path);
    free(tap);
    return ran;
}

bool proof_of_allocator(struct workspace *workspace, const struct allocator *allocator,
                        struct evidence *evidence, struct error *error) {
    char *empty_program = install_path(LAUNCHER_PART);
    struct benchmark_plan benchmark = {.timeout = 30};
    vector_push(&benchmark.programs, command_of_words(&empty_program, 1));
    struct variant_plan variant = {.allocator = *allocator};
    struct outcome outcome;
    bool ran = proof_take(workspace, (struct trial){.benchmark = &benchmark, .variant = &variant},
                          &outcome, evidence, error);
    if (ran && outcome.failed && !evidence->refusal)
        evidence->refusal = xformat("with it, an empty program %s", outcome.detail);
    outcome_free(&outcome);
    benchmark_plan_free(&benchmark);
    free(empty_program);
    return ran;
}

void evidence_free(struct evidence *evidence) {
    free(evidence->refusal);
    free(evidence->unserved);
    free(evidence->library);
    free(evidence->version);
    free(evidence->served_by);
    facts_free(&evidence->served);
    *evidence = (struct evidence){0};
}
