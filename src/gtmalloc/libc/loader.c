/* The shared library's dealings with the dynamic loader. */
#include "entry/dlopen.h"
#include "libc/bindings.h"

#ifdef __GLIBC__
static void entry_before_dlopen(int flags) {
    (void)flags;
    bindings_claim_libc();
}
#endif
