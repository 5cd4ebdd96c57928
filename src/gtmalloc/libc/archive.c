/* What only libgtmalloc.a has to do. */
#include "base/checker.h"
#include "base/os.h"
#include "entry/redirect.h"
#include "libc/bindings.h"

#include <sys/syscall.h>
#include <unistd.h>

#ifdef __GLIBC__
/* The archive cannot wrap dlopen: in a static link, that would leave the real one out. */
__attribute__((constructor(101))) static void claim_libc_at_start(void) {
    if (redirect_libc_symbol("malloc")) bindings_claim_libc();
}
#endif

/* Every sanitizer that has a malloc of its own defines this. */
size_t __sanitizer_get_allocated_size(const volatile void *block) __attribute__((weak));

/* A sanitizer calls the program's malloc, which is ours, before its wrappers of libc work and
 * before any constructor. The heap's first mapping is early enough to say so, with raw system
 * calls. */
void checker_before_mapping(void) {
    static const char message[] =
        "gtmalloc: libgtmalloc.a replaces the malloc that the sanitizer needs; in a build with "
        "-fsanitize, link the shared library (gtmalloc::gtmalloc) or leave gtmalloc out\n";
    if (!__sanitizer_get_allocated_size) return;
    os_write(STDERR_FILENO, message, sizeof message - 1);
    syscall(SYS_exit_group, 1);
}
