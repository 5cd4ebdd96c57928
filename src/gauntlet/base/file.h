// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Appends the file to `contents`. Fails without reading on once it is longer than `limit` bytes.
bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);

// Whether file_replace could write there now. Leaves the file as it is.
bool file_check_writable(const char *path, struct error *error);

// Readers of `path` see the old contents or the new, never a part. A symbolic link is followed and
// the file's mode kept. What cannot be replaced, such as a pipe or /dev/null, is written to.
bool file_replace(const char *path, const void *bytes, size_t length, struct error *error);

// Whether writing there adds to a stream, such as a pipe or a device, and replaces no file.
bool file_is_stream(const char *path);

// Whether writing to one path would overwrite, or mix with, what was written to the other.
bool file_same(const char *a, const char *b);

// Writes all of the bytes, or returns false with the cause in errno.
bool file_write_all(int fd, const void *bytes, size_t length);
