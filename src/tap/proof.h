// What the proof tap tells the tool. The tool makes a zeroed file of this layout and names it in
// PROOF_VARIABLE; every process of an untimed run maps it and adds to it.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PROOF_VARIABLE "GAUNTLET_PROOF"

enum { PROOF_NOTES = 256, PROOF_PATH_SIZE = 1024, PROOF_VERSION_SIZE = 64 };

enum proof_event {
    PROOF_UNWRITTEN,
    PROOF_SERVED,     // program's malloc goes through the tap to `other`
    PROOF_OWN_MALLOC, // program's malloc is in `other`, which comes before the tap
    PROOF_STARTED,    // `other` started program and passed the preload on
    PROOF_DROPPED,    // `other` started program without the preload
};

struct proof_note {
    _Atomic int event; // stored last, so a note that has an event is whole
    bool first_process;
    char program[PROOF_PATH_SIZE];
    char other[PROOF_PATH_SIZE];
    char version[PROOF_VERSION_SIZE]; // of the allocator, if it tells
};

struct proof_file {
    _Atomic uint64_t allocations;   // summed over processes
    _Atomic uint64_t peak_live;     // bytes; the largest of any one process
    _Atomic uint64_t file_resident; // bytes of code, its data and mapped files; likewise
    _Atomic uint64_t served_cpu_ns; // summed over the processes that were served
    _Atomic int first_pid;
    _Atomic bool several_processes;
    _Atomic bool deep_bound;     // a process loaded a library with RTLD_DEEPBIND
    _Atomic unsigned note_count; // may pass PROOF_NOTES; later notes are not kept
    struct proof_note notes[PROOF_NOTES];
};
