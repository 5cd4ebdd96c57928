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

/* Bits that differ from one program to the next, and are the same on each call. */
uint64_t os_random(void);

/* Zeroed memory that gets no huge pages until asked, or NULL. */
char *os_map(size_t bytes, size_t alignment);
/* Likewise, but only at `start`. It never replaces another mapping. */
enum os_placement { OS_PLACED, OS_OCCUPIED, OS_NO_MEMORY } os_map_at(char *start, size_t bytes);
bool os_unmap(char *start, size_t bytes);
/* Resizes a mapping, which may move. NULL leaves it as it was. */
char *os_remap(char *start, size_t bytes, size_t new_bytes);
/* Moves a page's contents to a new mapping, which it returns, and leaves a page of zeros behind.
 * Each access by another thread goes to one or the other. NULL before Linux 5.7. */
char *os_take_page(char *page);
bool os_is_unmapped(const void *address);
/* Looks at an aligned 32-bit word. Safe on a guard page, unlike a load. */
enum os_word { OS_WORD_ZERO, OS_WORD_SET, OS_WORD_UNREADABLE } os_look_at_word(const void *word);

/* Gives the pages back. They read as zeros afterwards if this returns true and
 * os_discard_clears() does: some emulators report success and do nothing. */
bool os_discard(char *start, size_t bytes);
bool os_discard_clears(void);
/* To be called before a range that may hold part of a huge page is unmapped. */
void os_split_huge_pages(char *start, size_t bytes);

/* For a range with no contents. Where pages were given back piecemeal, their empty page table
 * stands in the way of a huge page; since Linux 6.14, this frees it. */
void os_prepare_for_huge_pages(char *start, size_t bytes);
void os_allow_huge_pages(char *start, size_t bytes, bool allowed);
/* Copies a huge page's worth into one (Linux 6.1). The kernel does so even where its setting is
 * `never`, so first make sure that it grants them. */
void os_collapse(char *start);
/* Faults pages in with one call, which is cheaper than a trap for each. */
void os_populate(char *start, size_t bytes);

/* Sleeps while *word is `value`, for at most `ms` if that is not 0. May wake early. */
void os_wait(_Atomic uint32_t *word, uint32_t value, unsigned ms);
void os_wake(_Atomic uint32_t *word, int sleepers);

/* A coarse monotonic clock, which needs no system call. */
uint64_t os_milliseconds(void);
/* The processor's counter, since a fine clock may need one. It has no fixed rate, and is 0 where
 * there is none. */
uint64_t os_ticks(void);

/* Files, for messages and reports. Unlike libc's, these are no cancellation points. */

/* A descriptor, or minus the error number. */
int os_open(const char *path, int flags);
void os_close(int fd);
/* The bytes read: 0 at the end, or on an error. */
size_t os_read(int fd, char *buffer, size_t size);
/* Writes all of the text. Returns 0, or the error number. */
int os_write(int fd, const char *text, size_t length);
