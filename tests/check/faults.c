/* One misuse of the heap in each case. Those that take a size get it as their argument. */
#include "subject.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>

/* C23's, which older libcs lack. */
void free_sized(void *block, size_t size) __attribute__((weak));
void free_aligned_sized(void *block, size_t alignment, size_t size) __attribute__((weak));

static void *volatile kept;

static size_t size(void) {
    return arguments[1] ? number_argument(1) : 24;
}

static __attribute__((noinline)) char *make(void) {
    return hide(malloc(size())); // allocated
}

CASE drop(void *block) {
    free(hide(block)); // freed
}

static char *freed_block(void) {
    char *block = make();
    drop(block);
    return block;
}

static void churn(void) {
    for (int i = 0; i < 100; i++) free(hide(malloc(1 << 20)));
}

CASE double_free(void) {
    free(freed_block()); // freed again
}

CASE double_free_after_reuse(void) {
    char *block = freed_block();
    kept = malloc(size());
    drop(block);
}

CASE realloc_after_free(void) {
    kept = realloc(freed_block(), 100);
}

CASE free_inside(void) {
    drop((char *)(kept = make()) + 16);
}

CASE free_of_stack(void) {
    _Alignas(16) char local[16];
    drop(local);
}

CASE free_of_static(void) {
    drop((void *)&kept);
}

CASE free_of_nonsense(void) {
    drop((void *)-4096L); // NOLINT(performance-no-int-to-ptr): the point of the case
}

CASE write_past(void) {
    char *block = make();
    AT(block, size()) = 0;
    drop(block);
}

CASE write_before(void) {
    char *block = make();
    AT(block, -1) = 0;
    drop(block);
}

CASE write_far_past(void) {
    memset(kept = make(), 0, size() + 500);
    _exit(0);
}

CASE write_past_aligned(void) {
    char *block = hide(aligned_alloc(4096, size()));
    AT(block, size()) = 0;
    drop(block);
}

CASE write_past_after_shrinking(void) {
    char *block = hide(realloc(malloc(size() + 1), size()));
    AT(block, size()) = 0;
    drop(block);
}

CASE write_past_never_freed(void) {
    AT(kept = make(), size()) = 0;
}

CASE write_past_then_exit_at_once(void) {
    write_past_never_freed();
    _exit(0);
}

CASE write_past_then_quick_exit(void) {
    write_past_never_freed();
    quick_exit(0);
}

CASE write_past_then_abort(void) {
    write_past_never_freed();
    abort();
}

CASE write_past_then_fail(void) {
    write_past_never_freed();
    exit(7);
}

CASE write_past_then_close_stderr(void) {
    write_past_never_freed();
    fclose(stderr);
}

CASE write_into_another_block(void) {
    char *block = make(), *other = make();
    AT(block, hide(other) - block) = 0;
    drop(block);
    drop(other);
}

CASE write_after_free(void) {
    AT(freed_block(), size() / 2) = 1;
}

CASE write_after_free_then_churn(void) {
    write_after_free();
    churn();
    execl("/bin/true", "true", NULL); /* No check at exit can be what finds it. */
}

CASE write_after_realloc(void) {
    char *block = make();
    kept = realloc(hide(block), size() + 1);
    AT(block, 0) = 1;
}

CASE follow_freed_pointer(void) {
    char **holder = (char **)make();
    *holder = (char *)&kept;
    drop(holder);
    AT(*(char *volatile *)hide(holder), 0) = 0; // crashed
}

CASE read_past(void) {
    kept = make();
    if (AT(kept, size()) == 1) churn();
}

CASE read_after_free(void) {
    if (AT(freed_block(), 0) == 1) churn();
}

CASE read_uninitialised(void) {
    kept = make();
    if (AT(kept, 0) == 1) churn();
}

CASE wrong_size(void) {
    free_sized(make(), size() - 1); // sized
}

CASE wrong_alignment(void) {
    free_aligned_sized(aligned_alloc(64, 64), 128, 64);
}

CASE repeated(void) {
    for (size_t i = 0; i < size(); i++) double_free();
}

CASE in_a_child(void) {
    if (fork() == 0) {
        closefrom(0);
        double_free();
        _exit(0);
    }
    wait(NULL);
}

static void *drop_in_thread(void *block) {
    drop(block);
    return NULL;
}

CASE in_two_threads(void) {
    pthread_t threads[2];
    char *block = make();
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, drop_in_thread, block);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

RUN_CASES(ENTRY(double_free), ENTRY(double_free_after_reuse), ENTRY(realloc_after_free),
          ENTRY(free_inside), ENTRY(free_of_stack), ENTRY(free_of_static), ENTRY(free_of_nonsense),
          ENTRY(write_past), ENTRY(write_before), ENTRY(write_far_past), ENTRY(write_past_aligned),
          ENTRY(write_past_after_shrinking), ENTRY(write_past_never_freed),
          ENTRY(write_past_then_exit_at_once), ENTRY(write_past_then_quick_exit),
          ENTRY(write_past_then_abort), ENTRY(write_past_then_fail),
          ENTRY(write_past_then_close_stderr), ENTRY(write_into_another_block),
          ENTRY(write_after_free), ENTRY(write_after_free_then_churn), ENTRY(write_after_realloc),
          ENTRY(follow_freed_pointer), ENTRY(read_past), ENTRY(read_after_free),
          ENTRY(read_uninitialised), ENTRY(wrong_size), ENTRY(wrong_alignment), ENTRY(repeated),
          ENTRY(in_a_child), ENTRY(in_two_threads))
