// Where runs take place: a private folder, and what to do while waiting for one.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "process/clock.h"
#include "process/tree_watch.h"

struct workspace {
    char *folder;
    unsigned names_given;
    void (*on_wait)(void *context); // called several times a second while a command runs; or NULL
    void *context;
    int interrupts_heeded; // waiting ends once interrupt_count() passes this

    struct tree_watch *watches; // tended while waiting
    double on_wait_due;
    pid_t sweeper; // removes the folder if the tool is killed
    int lifeline;  // our end of a pipe, whose closing tells it so
};

bool workspace_open(struct workspace *workspace, struct error *error);
// Removes the folder and all in it.
void workspace_close(struct workspace *workspace);

// A path in the folder that nothing has had yet. All are equally long.
NEVER_NULL char *workspace_new_path(struct workspace *workspace);

// A name for a library that LD_PRELOAD can hold: it has no way to quote a space or a colon.
NEVER_NULL char *workspace_preloadable(struct workspace *workspace, const char *library);

bool workspace_interrupted(const struct workspace *workspace);
// Does what is due while waiting, and returns the seconds until more may be.
double workspace_tend(struct workspace *workspace);
// Waits, and returns false if it was interrupted.
bool workspace_pause(struct workspace *workspace, double seconds);

// Makes a zeroed file for a tap to write in, and maps it; NULL on failure. Its space is claimed at
// once: on a full disk, a write to the mapping would kill the measured program.
void *shared_file_create(const char *path, size_t size, struct error *error);

// Removes a folder and all in it, following no link and entering no other file system.
void remove_tree(const char *path);
