// From the looks of a run to the part that is the cause of its growth.
#pragma once

#include "growth/history.h"
#include "growth/trend.h"

struct diagnosis {
    struct period period; // over which growth was judged
    bool is_steady;
    enum memory_part cause;     // unless it is steady
    enum memory_part second;    // a lesser cause, or the same again
    bool grows[MEMORY_PARTS];   // still, at the end
    double rates[MEMORY_PARTS]; // bytes a second, in the later part of the period
    double rate;                // likewise, of all resident memory
    bool resident_grows;
    bool creeps;               // live memory rises, but too slowly to call it growth
    enum outside_kind outside; // the kind that grew most
    bool is_reused;            // much is free at the last look, but only between two bursts
    bool is_idle;              // it did nothing for the last third of the run or more
};

// `work` is when the program had work: all of its run, or a server's time with its client.
struct diagnosis diagnose(const history *looks, struct period work);
