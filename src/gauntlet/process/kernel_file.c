#include "process/kernel_file.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *kernel_file_text(const char *folder, const char *name, const char *key) {
    char *path = xformat("%s/%s", folder, name), *line = NULL, *text = NULL;
    FILE *file = fopen(path, "re");
    for (size_t capacity = 0; file && !text && getline(&line, &capacity, file) > 0;) {
        if (!text_starts_with(line, key)) continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t:");
        text = xstrndup(rest, strcspn(rest, "\n"));
    }
    if (file) fclose(file);
    free(line);
    free(path);
    return text;
}

double kernel_file_number(const char *folder, const char *name, const char *key) {
    char *text = kernel_file_text(folder, name, key), *end = text;
    double number = text ? strtod(text, &end) : NAN;
    if (end == text) number = NAN;
    free(text);
    return number;
}

bool kernel_file_write(const char *folder, const char *name, const char *text) {
    char *path = xformat("%s/%s", folder, name);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && file_write_all(fd, text, strlen(text));
    int cause = errno;
    if (fd >= 0) close(fd);
    free(path);
    errno = cause;
    return written;
}
