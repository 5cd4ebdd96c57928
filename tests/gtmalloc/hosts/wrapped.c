/* Calls what wrapper.c wraps from one thread, while another forks. */
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *call_wrapped_functions(void *unused) {
    for (int i = 0; i < 300; i++) {
        char byte;
        int fd = open("/dev/zero", O_RDONLY);
        CHECK(read(fd, &byte, 1) == 1);
        CHECK(munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0), 1) == 0);
        close(fd);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call_wrapped_functions, NULL) == 0);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        pid_t child = fork();
        if (child == 0) _exit(0);
        CHECK(waitpid(child, NULL, 0) == child);
    }
    return 0;
}
