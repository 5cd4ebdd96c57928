/* The only way to the kernel's memory calls. Any of them may fail, and none changes errno.
 * Addresses and lengths are multiples of os_page_size(). */
#pragma once

#include "base/common.h"

#define HUGE_PAGE (2 * MIB)

size_t os_page_size(void);

/* How many the process could run on when os_count_processors was called, at start-up; 1 before. */
size_t os_processors(void);
void os_count_processors(void);

/* Whether huge pages are HUGE_PAGE long here. With larger base pages they are too big to use. */
bool os_has_huge_pages(void);

enum os_backing {
    OS_CHARGED, /* The kernel may refuse a size that it could never back. */
    OS_RESERVED /* Address space to carve later: uncharged where the kernel allows. */
};

/* Zeroed memory that gets no huge pages until asked, or NULL. `hint` may be NULL. */
char *os_map(size_t bytes, size_t alignment, char *hint, enum os_backing backing);
bool os_unmap(char *start, size_t bytes);
/* Resizes a mapping, which may move. NULL leaves it as it was. */
char *os_remap(char *start, size_t bytes, size_t new_bytes);
bool os_is_unmapped(const void *address);

/* Gives the pages back. They read as zeros afterwards if this returns true and
 * os_discard_works() does: some emulators report success and do nothing. */
bool os_discard(char *start, size_t bytes);
/* Tries a discard on a scratch page. Calls must not overlap. */
bool os_discard_works(void);

void os_allow_huge_pages(char *start, size_t bytes, bool allowed);
/* Copies resident small pages into huge ones. */
void os_collapse(char *start, size_t bytes);
/* Faults pages in with one call, which is cheaper than a trap for each. */
void os_populate(char *start, size_t bytes);

/* Sleeps while *word is `value`, for at most `seconds` if that is not 0. May wake early. */
void os_wait(_Atomic uint32_t *word, uint32_t value, unsigned seconds);
void os_wake_one(_Atomic uint32_t *word);

/* A coarse monotonic clock, which needs no system call. */
uint64_t os_milliseconds(void);

/* Files, for messages and reports. Unlike libc's, these are no cancellation points. */

/* A descriptor, or minus the error number. */
int os_open(const char *path, int flags);
void os_close(int fd);
/* The bytes read: 0 at the end, or on an error. */
size_t os_read(int fd, char *buffer, size_t size);
/* Writes all of the text. Returns 0, or the error number. */
int os_write(int fd, const char *text, size_t length);
