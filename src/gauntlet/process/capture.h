// What a command prints. The launcher copies it into a nameless file.
#pragma once

#include "process/patterns.h"
#include "process/workspace.h"

// Zeroed, it is closed and empty.
struct capture {
    bool is_open;
    int fd;
    struct slice text; // set by capture_map
};

bool capture_open(struct capture *capture, struct workspace *workspace, struct error *error);
size_t capture_size(const struct capture *capture);

// Makes the text readable and closes the file. Nothing may be writing any more.
bool capture_map(struct capture *capture, struct error *error);

// Appends what has been written from `offset` on, while the command still runs.
void capture_read(const struct capture *capture, size_t offset, struct buffer *into);

// The last few lines, as a new string, or NULL if nothing was printed. The file must be open.
char *capture_tail(const struct capture *capture);

// Hands the capture over, and leaves a closed one.
struct capture capture_take(struct capture *capture);
void capture_close(struct capture *capture);
