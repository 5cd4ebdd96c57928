// Whether an allocator really serves a program, from an untimed run with the tap in front of it.
#pragma once

#include "trial/trial.h"

struct evidence {
    bool tap_loaded;
    char *refusal;       // why the variant cannot be trusted, or NULL
    char *unserved;      // a lesser program of the run that the allocator did not reach, or NULL
    char *library;       // the file whose malloc served it, or NULL
    char *version;       // of that allocator, or NULL
    char *served_by;     // such as "jemalloc 5.3.0", or NULL
    struct facts served; // from each program, wrappers aside, to the file whose malloc served it
    bool several_processes;
    bool deep_bound; // it loaded a library with RTLD_DEEPBIND, which few allocators survive
    uint64_t allocations;
    double peak_live;     // bytes from malloc; 0 if the allocator does not tell sizes
    double file_resident; // bytes of resident memory that no allocator provides
};

// Runs the trial with the tap. Fails as trial_run does.
bool proof_take(struct workspace *workspace, struct trial trial, struct outcome *outcome,
                struct evidence *evidence, struct error *error);

// Tries the allocator on an empty program, to learn its version and that it loads.
bool proof_of_allocator(struct workspace *workspace, const struct allocator *allocator,
                        struct evidence *evidence, struct error *error);

void evidence_free(struct evidence *evidence);

// Whether the loader would preload a library into this program. If not, says why.
bool program_takes_preload(const char *program, struct error *why);
// Whether the program's file leaves malloc to a library. If it has its own, says so.
bool program_leaves_malloc(const char *program, struct error *why);
