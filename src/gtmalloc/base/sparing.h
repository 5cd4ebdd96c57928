/* Clearing and copying memory without making untouched pages resident. */
#pragma once

#include "base/common.h"

/* Up to this length, a block has too few untouched pages to be worth the search for them. */
#define SPARING_FROM (32 * KIB)

/* Reading an untouched page maps the kernel's shared page of zeros, which costs no memory. */
bool page_is_zero(const char *page);

/* Afterwards the range reads as zeros. Whole pages that did so already are not written. */
void zero_dirty_pages(char *start, size_t bytes);

/* As memcpy, but whole pages that are to hold zeros, and do so already, are not written. */
void copy_dirty_pages(char *to, const char *from, size_t bytes);
