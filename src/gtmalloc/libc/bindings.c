#include "libc/bindings.h"

#include "alloc/foreign.h"
#include "entry/list.h"
#include "entry/redirect.h"
#include "entry/runtime.h"
#include "pages/map.h"

void runtime_set_searching(bool is_searching) {
    foreign_open_reserve(is_searching);
}

#ifdef __GLIBC__

#define ALIAS_NAME(alias, name) #alias "\0"
#define QUERY_NAME(name) #name "\0"

/* A wrapper or an instrument may stand in front of us, so the test is where a block comes from. */
static bool serves_the_process(void) {
    char *volatile block = strdup("");
    bool is_ours = map_kind(block) != KIND_UNKNOWN;
    free(block);
    return is_ours;
}

void bindings_claim_libc(void) {
    static _Atomic bool is_claimed;
    if (is_claimed || !serves_the_process()) return;
    foreign_find_next_malloc();
    redirect_libc(ENTRY_BASIC_FUNCTIONS(ENTRY_NAME) ENTRY_ALIASES(ALIAS_NAME)
                      ENTRY_QUERIES(QUERY_NAME));
    is_claimed = true;
}

#endif
