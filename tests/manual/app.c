// The reader's program, wherever a page says ./app.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef PAUSE
#define PAUSE 0 // microseconds
#endif

enum { BLOCKS = 2000, BLOCK_SIZE = 100 };

int main(void) {
    static void *volatile blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(BLOCK_SIZE);
    for (int i = 0; i < BLOCKS; i++) free(blocks[i]);
    usleep(PAUSE);
    return puts("done") < 0;
}
