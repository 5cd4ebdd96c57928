/* Reaches gtmalloc's pools and heaps from a process whose malloc is the variant's. */
#ifndef OWN_LIBRARY_H
#define OWN_LIBRARY_H

/* A function of the libgtmalloc.so that was built with this program; fails if there is none.
 * The library is loaded with RTLD_LOCAL, so its malloc replaces nobody's. */
void *gtmalloc_symbol(const char *name);

#endif
