// A server during one sample: when it is ready.
#pragma once

#include "process/process.h"
#include "trial/plan.h"

// Fails if something already listens on the port that will tell when the server is ready.
bool server_check_port_free(const struct server_plan *plan, struct error *error);

enum readiness { SERVER_READY, SERVER_ENDED, SERVER_LATE, SERVER_ERROR };

// Waits for all of the plan's signs. `probe` says how to run its ready command, and its timeout
// bounds the whole wait. *ready_text gets the group of the ready line, to free. If the server is
// late, `error` says which sign is missing.
enum readiness server_await(struct process *server, const struct server_plan *plan,
                            struct workspace *workspace, struct process_setup probe,
                            char **ready_text, struct error *error);
