// Copies what the command prints from a pipe into a file.
//
// The command cannot have the file itself: `>/dev/stdout` would open it again and empty it. Waking
// for each write would compete with the command for the processor, so the pipe is large, and the
// relay naps while it fills.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct relay {
    int source, sink; // the pipe's two ends, or -1
    int file;
    size_t capacity, burst; // of the pipe; bytes copied since it was last empty
    size_t total;
    bool keeps_tail;     // the file is emptied now and then, and `total` with it
    double nap, wake_at; // seconds
    int error;           // of the first write that failed
};

// Fails with the cause in errno.
bool relay_open(struct relay *relay, int file, int capacity);

// Closes our copy of the command's end, once the command has it.
void relay_start(struct relay *relay, double now);

// Copies one chunk, so that the caller is soon free to notice the command's end.
void relay_step(struct relay *relay, double now);

// Copies all that is in the pipe.
void relay_flush(struct relay *relay);
