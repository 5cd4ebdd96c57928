#include "process/install.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

char *install_path(const char *part) {
    char prefix[PATH_MAX] = "";
    if (readlink("/proc/self/exe", prefix, sizeof prefix - 1) < 0) prefix[0] = '\0';
    for (int level = 0; level < 2; level++) { // PREFIX/bin/gauntlet
        char *slash = strrchr(prefix, '/');
        if (slash) *slash = '\0';
    }
    return xformat("%s/%s", prefix, part);
}
