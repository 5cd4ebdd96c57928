#include <stdlib.h>

void *plugin_allocate(size_t size);

void *plugin_allocate(size_t size) {
    return malloc(size); // allocated
}
