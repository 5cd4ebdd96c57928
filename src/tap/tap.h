// The proof tap is preloaded in front of an allocator in an untimed run:
//   calls.c   forwards and counts the allocation functions
//   starts.c  notices the programs that a process starts
//   notes.c   attaches to the tool's file and writes to it
#pragma once

#include "proof.h"

#include <stddef.h>

#define TAP_EXPORT __attribute__((visibility("default")))

// Whether a call of the process's malloc reaches the tap.
bool tap_sees_malloc(void);

// The file of the object that holds an address.
const char *tap_object_of(const void *address);

// Records one allocation, and a change in the bytes that are live.
void tap_count_allocation(void);
void tap_count_live(int64_t change);

// Records that this process is about to start a program with this environment.
// Safe after vfork.
void tap_note_start(const char *program, char *const environment[]);

// Records the flags of a call to dlopen.
void tap_note_dlopen(int flags);

// Records what the process has used so far.
void tap_note_usage(void);
