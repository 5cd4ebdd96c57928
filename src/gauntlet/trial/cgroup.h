// Memory limits, as cgroup v2 groups: one for each sample.
#pragma once

#include "trial/readings.h"

// Makes sure that limits can be set, or says how to get there. Does nothing for a plan with no
// sizes. If the plan names no folder, it starts the tool again in a scope from systemd-run, and
// then does not return: so call it before anything is printed or changed.
bool cgroup_acquire(struct limit_plan *limits, char *const argv[], struct error *error);

// The bytes that the limits on the tool's own group and its parents leave; infinite without any.
double cgroup_room(void);

// Zeroed, there is none.
struct cgroup {
    char *path;
    double most_swap; // seen so far, for kernels that keep no peak
};

// `bytes` is 0 for a group that only counts.
bool cgroup_create(struct cgroup *group, const char *parent, uint64_t bytes, struct error *error);
// Call it now and then while the group is in use.
void cgroup_watch(struct cgroup *group);
// Whether the OOM killer has ended any of its processes.
bool cgroup_ran_out(const struct cgroup *group);
// Adds the figures that this kernel keeps.
void cgroup_read(struct cgroup *group, reading_list *readings);
// Its processes must have ended.
void cgroup_remove(struct cgroup *group);
