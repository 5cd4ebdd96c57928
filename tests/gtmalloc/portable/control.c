/* glibc's functions that report on the heap or tune it, through glibc's own declarations. */
#include "cases.h"
#include "entries.h"

#include <errno.h>
#include <mcheck.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { SURVIVOR_EVERY = 256 };

/* Leaves 64 MiB of holes in an arena that is not the main thread's. */
static void *leave_holes(void *barrier) {
    void *survivors = NULL, *rest = NULL;
    for (size_t i = 0; i < 16 * KIB; i++) {
        void **block = memset(malloc(4000), 1, 4000),
             **list = i % SURVIVOR_EVERY ? &rest : &survivors;
        *block = *list;
        *list = block;
    }
    free_chain(rest);
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return survivors;
}

CASE(trim_reaches_the_holes_of_a_sleeping_thread, NATIVE) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    size_t before = status_bytes("RssAnon");
    pthread_t thread = start_thread(leave_holes, &barrier);
    pthread_barrier_wait(&barrier);
    CHECK(malloc_trim(0) == 1);
    CHECK(status_bytes("RssAnon") <= before + 5 * MIB);
    CHECK(malloc_trim(0) == 0);
    pthread_barrier_wait(&barrier);
    free_chain(join_thread(thread));
    CHECK_HEAP();
}

CASE(mallopt_refuses_only_what_glibc_does, ANYWHERE) {
    errno = 0;
    CHECK(mallopt(M_MMAP_THRESHOLD, MIB) == 1 && mallopt(M_ARENA_MAX, 2) == 1);
    CHECK(mallopt(M_TRIM_THRESHOLD, -1) == 1 && mallopt(12345, 0) == 1);
    CHECK(mallopt(M_MXFAST, 160) == 1 && mallopt(M_MXFAST, 1000) == 0);
    CHECK(__libc_mallopt(M_MXFAST, 1000) == 0 && errno == 0);
}

CASE(mallinfo_counts_what_is_in_use, ANYWHERE) {
    for (size_t i = 0; i < TELLING_SIZES; i++) {
        struct mallinfo2 before = mallinfo2();
        void *block = malloc(telling_sizes[i]);
        struct mallinfo2 now = mallinfo2();
        CHECK(now.uordblks + now.hblkhd ==
              before.uordblks + before.hblkhd + malloc_usable_size(block));
        CHECK(now.arena == now.uordblks + now.fordblks && now.usmblks == 0);
        CHECK(mallinfo().uordblks == (int)now.uordblks && mallinfo().hblkhd == (int)now.hblkhd);
        CHECK(__libc_mallinfo().arena == (int)now.arena);
        free(block);
    }
}

CASE(malloc_info_writes_xml_to_a_stream_that_allocates, ANYWHERE) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    CHECK(malloc_info(1, stream) == EINVAL && ftell(stream) == 0);
    CHECK(malloc_info(0, stream) == 0 && fclose(stream) == 0);
    CHECK(strstr(text, "<malloc version=\"1\">\n") == text);
    CHECK(strcmp(text + length - strlen("</malloc>\n"), "</malloc>\n") == 0);
    free(text);
}

CASE(malloc_stats_writes_to_stderr, ANYWHERE) {
    static char text[32 * KIB];
    CHECK(run_in_child(malloc_stats, text, sizeof text) == 0);
    CHECK(strstr(text, "system bytes     = ") && strstr(text, "in use bytes     = "));
}

CASE(mcheck_stays_disabled, ANYWHERE) {
    void *block = malloc(1);
    CHECK(mcheck(NULL) == -1 && mprobe(block) == MCHECK_DISABLED);
    free(block);
}
