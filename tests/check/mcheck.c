/* A program written for glibc's mcheck. */
#include "subject.h"

#include <mcheck.h>

static volatile enum mcheck_status last; /* free is declared never to call back. */

static void handler(enum mcheck_status status) {
    last = status;
}

static int probes_as(void *block, enum mcheck_status status) {
    last = MCHECK_OK;
    return mprobe(hide(block)) == status && last == status;
}

CASE probes(void) {
    REQUIRE(mcheck(handler) == 0);
    char *block = hide(malloc(10)), *other = hide(malloc(10));
    REQUIRE(probes_as(block, MCHECK_OK));
    AT(block, 10) = 0;
    REQUIRE(probes_as(block, MCHECK_TAIL));
    AT(block, -1) = 0;
    REQUIRE(probes_as(block, MCHECK_HEAD));
    free(hide(other));
    REQUIRE(probes_as(other, MCHECK_FREE));
    last = MCHECK_OK;
    free(hide(block));
    REQUIRE(last == MCHECK_HEAD);
    free(block);
    REQUIRE(last == MCHECK_FREE);
}

CASE checks_all(void) {
    char *block = hide(malloc(10));
    REQUIRE(mcheck(handler) == 0);
    mcheck_check_all();
    REQUIRE(last == MCHECK_OK);
    AT(block, 10) = 0;
    mcheck_check_all();
    REQUIRE(last == MCHECK_TAIL);
    free(block);
}

CASE pedantic(void) {
    REQUIRE(mcheck_pedantic(handler) == 0);
    char *block = hide(malloc(10));
    AT(block, 10) = 0;
    free(hide(malloc(1)));
    REQUIRE(last == MCHECK_TAIL);
    free(block);
}

CASE aborts(void) {
    mcheck(NULL);
    char *block = hide(malloc(10));
    free(hide(block));
    free(block);
}

CASE traces(void) {
    mtrace();
    free(hide(malloc(42)));
    muntrace();
    free(hide(malloc(43)));
}

RUN_CASES(ENTRY(probes), ENTRY(checks_all), ENTRY(pedantic), ENTRY(aborts), ENTRY(traces))
