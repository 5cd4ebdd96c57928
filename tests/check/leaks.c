/* Blocks that are live at exit. The cases named lost_ leak; in those named held_, something points
 * to every block. */
#include "subject.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

static void *volatile kept;
static sem_t ready;

static __attribute__((noinline)) void **make(size_t size) {
    return (void **)hide(calloc(1, size)); // allocated
}

CASE lost_block(void) {
    make(arguments[1] ? number_argument(1) : 24);
}

CASE lost_list(void) {
    void **head = NULL;
    for (size_t i = strlen(arguments[0]); i; i--) {
        void **node = make(16);
        *node = head;
        head = node;
    }
}

CASE lost_cycle(void) {
    void **first = make(16), **second = make(16);
    *first = second;
    *second = first;
}

CASE lost_with_its_holder(void) {
    void **holder = make(64);
    holder[4] = make(24);
    free(hide(holder));
}

static void *lose_in_thread(void *argument) {
    void *volatile on_stack[64] = {argument, make(24)};
    return on_stack[2];
}

CASE lost_by_an_ended_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, lose_in_thread, NULL);
    pthread_join(thread, NULL);
}

static void *hold_for_ever(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    void *block = make(100);
    sem_post(&ready);
    while (hide(block)) pause();
    return unused;
}

static void *shuffle_for_ever(void *unused) {
    void **head = make(16);
    sem_post(&ready);
    for (size_t i = 0; hide(head); i++) {
        void **node = make(16);
        *node = realloc(head, 16 + i % 64);
        head = node;
        free(*(void **)*head);
        *(void **)*head = NULL;
    }
    return unused;
}

static void start(void *(*function)(void *)) {
    pthread_t thread;
    sem_init(&ready, 0, 0);
    pthread_create(&thread, NULL, function, NULL);
    sem_wait(&ready);
}

CASE held_by_running_threads(void) {
    start(hold_for_ever);
    start(shuffle_for_ever);
    start(shuffle_for_ever);
}

CASE lost_beside_running_threads(void) {
    held_by_running_threads();
    lost_block();
}

static void *outlive(void *first) {
    pthread_join(*(pthread_t *)first, NULL);
    lost_block();
    return NULL;
}

CASE lost_after_the_first_thread(void) {
    static pthread_t first, second;
    first = pthread_self();
    pthread_create(&second, NULL, outlive, &first);
    pthread_exit(NULL);
}

static void *plugin_function(const char *name, void **plugin) {
    *plugin = dlopen(arguments[1], RTLD_NOW);
    REQUIRE(*plugin);
    return dlsym(*plugin, name);
}

CASE lost_by_an_unloaded_plugin(void) {
    for (void *plugin; arguments[1]; arguments++) {
        ((void *(*)(size_t))plugin_function("plugin_allocate", &plugin))(24);
        dlclose(plugin);
    }
}

CASE held_or_freed_from_libcs_heap(void) {
    void *(*allocate)(size_t) = dlvsym(RTLD_DEFAULT, "malloc", "GLIBC_2.2.5");
    if (!allocate) allocate = dlvsym(RTLD_DEFAULT, "malloc", "GLIBC_2.17");
    REQUIRE(allocate && allocate != malloc && dlopen("libm.so.6", RTLD_NOW));
    free(allocate(24));
    kept = realloc(memcpy(allocate(24), "text", 5), 1000);
    REQUIRE(strcmp(kept, "text") == 0);
}

CASE held_by_data(void) {
    static _Thread_local void *volatile local;
    void **first = make(16);
    first[1] = (char *)make(100) + 99;
    first[0] = make(0);
    kept = first;
    local = make(24);
    REQUIRE(local);
    puts("in a buffer of libc's");
}

CASE held_by_the_stack(void) {
    void *volatile block = make(24);
    exit(!block);
}

CASE held_by_a_vast_mapping(void) {
    size_t size = (size_t)1 << 32;
    void **mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(mapping != MAP_FAILED);
    mapping[size / 16] = make(24);
}

CASE held_beside_what_cannot_be_read(void) {
    size_t page = (size_t)getpagesize();
    void **block = kept = memset(valloc(3 * page), 0, 3 * page);
    block[2 * page / sizeof *block] = make(24);
    mprotect((char *)block + page, page, PROT_NONE);
    REQUIRE(mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) !=
            MAP_FAILED);
}

CASE held_by_a_thread_that_a_fork_lost(void) {
    start(hold_for_ever);
    int status;
    if (fork() == 0) exit(0);
    wait(&status);
    REQUIRE(status == 0);
}

RUN_CASES(ENTRY(lost_block), ENTRY(lost_list), ENTRY(lost_cycle), ENTRY(lost_with_its_holder),
          ENTRY(lost_by_an_ended_thread), ENTRY(lost_beside_running_threads),
          ENTRY(lost_after_the_first_thread), ENTRY(lost_by_an_unloaded_plugin),
          ENTRY(held_or_freed_from_libcs_heap), ENTRY(held_by_running_threads), ENTRY(held_by_data),
          ENTRY(held_by_the_stack), ENTRY(held_by_a_vast_mapping),
          ENTRY(held_beside_what_cannot_be_read), ENTRY(held_by_a_thread_that_a_fork_lost))
