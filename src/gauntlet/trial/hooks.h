// The commands around a run, which are not measured. What they leave running, such as a service
// that --setup starts, lives until the hooks are ended.
#pragma once

#include "process/process.h"

typedef VECTOR(struct process) hook_list;

enum hook_outcome { HOOK_DONE, HOOK_FAILED, HOOK_ERROR };

// Runs setup.command, if there is one. `role` names it, as in "--prepare". Unless it is done,
// `error` says why, with the end of what it printed. It fails if `server` (or NULL) ends first.
enum hook_outcome hook_run(hook_list *hooks, struct workspace *workspace, const char *role,
                           struct process_setup setup, struct process *server, struct error *error);

void hooks_end(hook_list *hooks);
