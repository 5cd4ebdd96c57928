// Makes a private copy of a commit or of the working tree, with its submodules:
//   copy.c        commits, and the copy's own repository
//   submodules.c  finds each submodule's commit, or fetches it
//   worktree.c    the working tree as it stands
#pragma once

#include "revisions/git.h"

struct copying {
    const char *to;    // the folder to fill, which need not exist
    string_list *gaps; // gets a sentence for each submodule that had to be left empty
    struct error *error;
};

bool copy_commit(const struct repository *source, const char *commit, struct copying copying);
// `head` is the commit that it is based on, or NULL if there is none yet.
bool copy_working_tree(const struct repository *source, const char *head, struct copying copying);

// Gives the copy a repository of its own at that commit, which borrows the source's objects. So a
// build can run `git describe`, and whatever git it runs stays inside the copy.
bool copy_repository(const struct repository *source, const char *commit, bool with_files,
                     struct copying copying);

// Fills in each submodule of the commit.
bool copy_submodules(const struct repository *source, const char *commit, struct copying copying);
// Fetches one that the source lacks into the copy. If that fails, it is left empty, as it is in the
// source: the build may not need it.
void fetch_submodule(const struct repository *source, const char *path, struct copying copying);

// Makes a folder, and those above it.
bool make_folders(const char *path, struct error *error);
