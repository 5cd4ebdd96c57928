/* service MODE: overflows one block, loses one, keeps 8 MiB, prints "ready", and waits to be ended.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *volatile kept[9];
static volatile size_t too_far = 24;

static void *churn(void *unused) {
    for (size_t size = 1;; size = size * 7 % 300007) free(malloc(size));
    return unused;
}

static void *lose_a_block(void *unused) {
    kept[0] = malloc(77);
    kept[0] = NULL;
    return unused;
}

static void raise_again(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void send_again(int number) {
    kill(getpid(), number);
}

static void exit_at_once(int number) {
    _exit(number);
}

int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    pthread_t thread;
    pthread_create(&thread, NULL, lose_a_block, NULL);
    pthread_join(thread, NULL);
    kept[0] = malloc(24);
    kept[0][too_far] = 1;
    for (int i = 1; i < 9; i++) kept[i] = malloc(1 << 20);
    if (signal(SIGTERM, SIG_DFL) != SIG_DFL) return 3;
    if (strcmp(mode, "raises") == 0) signal(SIGTERM, raise_again);
    if (strcmp(mode, "resets") == 0) sysv_signal(SIGTERM, send_again);
    if (strcmp(mode, "exits") == 0) signal(SIGTERM, exit_at_once);
    if (strcmp(mode, "busy") == 0) pthread_create(&thread, NULL, churn, NULL);
    puts("ready");
    fflush(stdout);
    if (strcmp(mode, "done") == 0) return 0;
    if (strcmp(mode, "busy") == 0) churn(NULL);
    for (;;) pause();
}
