// Runs git on one repository. Nothing here changes its working tree, index or refs.
#pragma once

#include "base/buffer.h"
#include "process/workspace.h"

// Zeroed but for the workspace, it is whichever repository git finds from the current folder.
struct repository {
    struct workspace *workspace;
    char *git_dir, *top; // absolute
};

// Finds the repository that `folder` lies in, which for NULL is the current one.
bool repository_find(struct repository *repository, const char *folder, struct error *error);
void repository_free(struct repository *repository);

struct git_call {
    const char *const *words; // after "git"; ended by NULL
    const char *folder;       // where it starts; NULL for the top of the working tree
    const char *index;        // a file to use in place of the repository's index, or NULL
    const char *input;        // a file, or NULL
};
#define GIT_WORDS(...)                                                                             \
    .words = (const char *const[]) {                                                               \
        __VA_ARGS__, NULL                                                                          \
    }

// Appends what it prints to `out`, unless that is NULL. Fails with git's last words.
bool git_run(const struct repository *repository, struct git_call call, struct buffer *out,
             struct error *error);
// What it prints, less the final newline; NULL if it fails.
char *git_line(const struct repository *repository, struct git_call call);

// The full id of the commit that a name stands for, or NULL.
char *git_commit_of(const struct repository *repository, const char *name);
