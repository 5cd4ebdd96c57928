// Where runs take place: a private folder, and what to do while waiting for one.
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct site {
    char *folder;
    unsigned names_given;
    void (*on_wait)(void *context); // called several times a second while a command runs; or NULL
    void *context;
    int interrupts_heeded; // waiting ends once interrupt_count() passes this
};

bool site_open(struct site *site, struct error *error);
// Removes the folder and all in it.
void site_close(struct site *site);

// A path in the folder that nothing has had yet. All are equally long.
NEVER_NULL char *site_new_path(struct site *site);

// A name for a library that LD_PRELOAD can hold: it has no way to quote a space or a colon.
NEVER_NULL char *site_preloadable(struct site *site, const char *library);

bool site_interrupted(const struct site *site);
// Waits, and returns false if it was interrupted.
bool site_pause(const struct site *site, double seconds);

// Makes a zeroed file for a tap to write in, and maps it; NULL on failure. Its space is claimed at
// once: on a full disk, a write to the mapping would kill the measured program.
void *shared_file_create(const char *path, size_t size, struct error *error);

// Removes a folder and all in it, following no link and entering no other file system.
void remove_tree(const char *path);

// Seconds on a clock that never steps.
double clock_now(void);
