// Allocates only through libc, so a linker sees no need for gtmalloc.
#include <stdio.h>

int main(void) {
    FILE *memory = fmemopen(NULL, 8 << 20, "w+");
    return !memory || fclose(memory) != 0;
}
