/* The program that the tests run under GTMALLOC_ variables: subject SCENE [ARGUMENT]. */
#include "check.h"
#include "gtmalloc.h"

#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE static __attribute__((noinline))

static void *volatile last;

static void keep(void *block) {
    CHECK(block);
    last = block;
}

/* Each is named for what it leaves alive, which is 16 MiB unless it is nothing. */

SITE void small_blocks(void) {
    for (size_t i = 0; i < 16 * MIB / 64; i++) keep(malloc(64));
}

SITE void zeroed_medium_blocks(void) {
    for (size_t i = 0; i < 16 * MIB / 4000; i++) keep(calloc(1000, 4));
}

SITE void aligned_blocks(void) {
    for (size_t i = 0; i < 16 * MIB / 256; i++) keep(aligned_alloc(128, 256));
}

SITE void grown_block(void) {
    last = NULL;
    for (size_t size = 16; size <= 16 * MIB; size *= 2) keep(realloc(last, size));
}

SITE void heap_blocks(void) {
    gt_heap *heap = gt_heap_new();
    for (size_t i = 0; i < 16 * MIB / 128; i++) keep(gt_heap_alloc(heap, 128));
}

SITE void *blocks_of_a_thread(void *unused) {
    for (size_t i = 0; i < 16 * MIB / 512; i++) keep(malloc(512));
    return unused;
}

static void *replaced[16 * MIB / 256];

SITE void nothing_once_replaced(void) {
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++) replaced[i] = malloc(256);
}

/* These never refill a cache, so a profile that sampled only refills would miss them. */
SITE void replacements(void) {
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++) {
        free(replaced[i]);
        replaced[i] = malloc(256);
    }
}

SITE void nothing_once_destroyed(void) {
    gt_heap *heap = gt_heap_new();
    for (size_t size = 16; size < 5 * KIB; size++) keep(gt_heap_alloc(heap, size));
    keep(gt_heap_alloc(heap, 4 * MIB));
    gt_heap_destroy(heap);
}

static void sites(const char *dump_to) {
    pthread_t thread;
    if (dump_to) gt_profile_start(32 * KIB);
    small_blocks();
    zeroed_medium_blocks();
    aligned_blocks();
    grown_block();
    heap_blocks();
    nothing_once_replaced();
    replacements();
    nothing_once_destroyed();
    CHECK(pthread_create(&thread, NULL, blocks_of_a_thread, NULL) == 0);
    pthread_join(thread, NULL);
    if (dump_to) CHECK(gt_profile_dump(dump_to) == 0);
}

static void wait_for_input(void) {
    char byte;
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &byte, 1) >= 0);
}

static void hold(const char *unused) {
    (void)unused;
    small_blocks();
    for (size_t i = 0; i < 32 * KIB; i++) keep(memset(malloc(KIB), 1, KIB));
    wait_for_input();
    _exit(0);
}

/* Leaves 6 MiB cached. */
static void idle(const char *ends_by_pthread_exit) {
    /* Memory that has been needed again is kept. */
    for (int round = 0; round < 3; round++) {
        keep(memset(malloc(3 * MIB), 1, 3 * MIB));
        free(last);
    }
    wait_for_input();
    if (ends_by_pthread_exit) pthread_exit(NULL);
}

static void fill(const char *unused) {
    (void)unused;
    size_t count = 0;
    while (count < 1000 && (last = malloc(MIB))) count++;
    printf("%zu\n", count);
}

static void report(const char *unused) {
    (void)unused;
    for (size_t i = 0; i < 1000; i++) keep(malloc(400));
    keep(malloc(256 * MIB));
    setvbuf(stdout, NULL, _IONBF, 0);
    malloc_info(0, stdout);
    malloc_stats();
    fclose(stderr);
}

static void forks(const char *unused) {
    (void)unused;
    CHECK(chdir("/") == 0);
    pid_t child = fork();
    if (child) waitpid(child, NULL, 0);
    if (!child) small_blocks();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(const char *argument);
    } scenes[] = {{"sites", sites}, {"hold", hold},     {"idle", idle},
                  {"fill", fill},   {"report", report}, {"forks", forks}};
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) scenes[i].play(argv[2]);
    return 0;
}
