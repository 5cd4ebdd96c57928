// From the name of a revision to its commit.
#pragma once

#include "revisions/git.h"

// As git reads the name, but a branch that only the remote has will do, as it does for `git
// switch`. If there is none it is NULL, and the error has the command that would fetch it.
char *lookup_revision(const struct repository *repository, const char *name, struct error *error);
