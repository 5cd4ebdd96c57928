#include "race/crashes.h"

#include <string.h>

static bool says(const char *text, const char *words) {
    return text && strstr(text, words);
}

const char *crash_cause(bool deep_bound, enum failure_reason reason, const char *stderr_tail) {
    if (says(stderr_tail, "ASan runtime does not come first"))
        return "it is built with AddressSanitizer, which needs its own malloc";
    if (says(stderr_tail, "cannot allocate memory in static TLS block"))
        return "the allocator left too little static thread-local storage for a library that is "
               "loaded later; raise glibc.rtld.optional_static_tls in GLIBC_TUNABLES";
    bool glibc_refused = says(stderr_tail, "(): invalid pointer") ||
                         says(stderr_tail, "(): invalid size") ||
                         says(stderr_tail, "(): invalid old size");
    // A shell passes its child's crash on as an exit status, and says what happened.
    bool crashed = reason == FAILURE_SIGNAL || glibc_refused ||
                   says(stderr_tail, "Segmentation fault") || says(stderr_tail, "Aborted");
    if (deep_bound && crashed)
        return "the likely cause is that it loads a library with RTLD_DEEPBIND, which then calls "
               "glibc's malloc and free on this allocator's blocks";
    return glibc_refused ? "glibc's own free or realloc was given a block that is not glibc's, as "
                           "happens in a library that is loaded with RTLD_DEEPBIND or dlmopen"
                         : NULL;
}
