/* A library whose fork handler waits for a thread that allocates. It is linked with -z initfirst,
 * as libpthread was before glibc 2.34, so its constructor runs before gtmalloc's. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t asked, answered;

static void *allocate_when_asked(void *unused) {
    sem_wait(&asked);
    free(malloc(1 << 20));
    sem_post(&answered);
    return unused;
}

static void before_fork(void) {
    sem_post(&asked);
    sem_wait(&answered);
}

__attribute__((constructor)) static void start(void) {
    pthread_atfork(before_fork, NULL, NULL);
}

/* The programs that link this have no code of their own. */
int main(void) {
    pthread_t thread;
    int status = 1;
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    pthread_create(&thread, NULL, allocate_when_asked, NULL);
    pid_t child = fork();
    if (child == 0) _exit(0);
    waitpid(child, &status, 0);
    return status;
}
