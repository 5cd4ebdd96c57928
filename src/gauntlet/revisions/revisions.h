// --git and --build: revisions of the user's repository, each built in a private copy.
#pragma once

#include "process/command.h"
#include "revisions/git.h"

#define WORKING_TREE "."

struct revision {
    char *name;         // as typed
    char *commit;       // for the working tree, that of HEAD; NULL if there is none yet
    bool uncommitted;   // the working tree differs from that commit
    const char *source; // the top of the user's tree
    char *copy;         // the top of its own; all are equally long
    string_list gaps;   // submodules that are missing from it, and why
};

// Zeroed, it has none. It must stay where it is once it has been copied.
struct revisions {
    VECTOR(struct revision) list;
    struct command build;
    struct workspace workspace;
    struct repository repository;
};

// Looks all of them up, and only then copies each. From then on the tool's environment has no
// GIT_DIR or the like, which would lead every command back to the user's repository.
bool revisions_copy(struct revisions *revisions, struct error *error);
// Runs the build in each copy, if there is one.
bool revisions_build(struct revisions *revisions, struct error *error);
// Removes the copies.
void revisions_free(struct revisions *revisions);

// Where a path lies in the revision's copy, or NULL if it is not in the user's tree. A `path` of
// NULL is the current folder.
char *revision_path(const struct revision *revision, const char *path);

// Where a command starts that would otherwise start in `folder`, or for NULL in the current one.
// Sets PWD to match. Without a revision nothing changes, and so the result may be NULL.
char *revision_enter(const struct revision *revision, const char *folder, string_list *variables);
