/* Large buffers that are never filled must not be probed on every later call. */
#include "check.h"
#include "kernel_calls.h"

enum { ROUNDS = 2000 };

/* Volatile, since libc's headers tell the compiler that malloc never calls back into this file. */
static volatile size_t probes;

static long on_kernel_call(struct kernel_call call) {
    probes += call.number == SYS_futex;
    return pass_to_kernel(call);
}

int main(void) {
    static void *idle[3];
    for (int i = 0; i < 3; i++) CHECK((idle[i] = malloc(40 * MIB << i)));
    /* The later blocks lie in this one's pages, and so are never watched themselves. */
    char *block = malloc(4 * MIB);
    CHECK(block);
    free(memset(block, 1, 4 * MIB));
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) free(malloc(2 * MIB + draw(&state, 2 * MIB)));
    CHECK(probes > 0 && probes < ROUNDS);
    return 0;
}
