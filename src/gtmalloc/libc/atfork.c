/* Our fork handlers must be registered before all others, so that they take our locks last: another
 * library's may allocate, or wait for a thread that does. A constructor is not always early enough.
 * Only one library gets its wish of -z initfirst, which libpthread also has before glibc 2.34, and
 * a program's own constructors run after every library's. So we also see each registration. */
#include "api/process.h"
#include "entry/redirect.h"

#include <dlfcn.h>

#ifdef __GLIBC__

#pragma weak dlsym

typedef int registrar(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *owner);

/* What pthread_atfork calls. It is weak because a static program that can fork has libc's. */
EXPORT __attribute__((weak)) registrar __register_atfork;

int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *owner) {
    static registrar *_Atomic next; /* Every writer stores the same value. */
    if (!next) next = dlsym ? dlsym(RTLD_NEXT, __func__) : redirect_libc_symbol(__func__);
    process_watch_forks();
    return next ? next(prepare, parent, child, owner) : 0;
}

#endif
