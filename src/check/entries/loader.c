/* As in gtmalloc, plugins and dlsym are led to this malloc. */
#include "check/base/settings.h"
#include "check/detect/libc_heap.h"
#include "entry/dlopen.h"
#include "libc/bindings.h"

static void entry_before_dlopen(int flags) {
    /* Such a plugin binds to the C++ runtime's operators, whose blocks come from malloc. */
    if (flags & RTLD_DEEPBIND) settings.mismatches = false;
    libc_heap_find();
    bindings_claim_libc();
}
