gtmalloc(3) "Gauntlet" "Gauntlet manual"

# NAME

gtmalloc - a replacement for malloc, with pools, heaps, limits and a profile

# SYNOPSIS

```
LD_PRELOAD=libgtmalloc.so.0 PROGRAM
cc program.c $(pkg-config --cflags --libs gtmalloc)

#include <gtmalloc.h>
```

# DESCRIPTION

Preloading or linking the library replaces *malloc*(3), its relatives, and C++'s
new and delete. The header is only for the extras below, and has their
prototypes. It compiles as C11 and as C++; _gtmalloc.hpp_ adds C++ allocators.

Functions that fail return NULL or -1, and set _errno_.

## The process's heap

*gt_version*()
	The version, such as "1.2.3".

*gt_malloc*(), *gt_calloc*(), *gt_aligned_alloc*(), *gt_realloc*(), *gt_free*(), *gt_usable_size*()
	As the standard functions, on gtmalloc whichever malloc the process has.

*gt_trim*()
	Gives free memory back to the kernel. Returns 1 if there was any.

*gt_verify*()
	Checks the allocator's records. Returns NULL, or a sentence on the damage.

*gt_set_limit*(_bytes_)
	Allocation fails with ENOMEM rather than hold more. 0 lifts the limit.

*gt_set_limit_handler*(_handler_, _context_)
	The handler is called when memory cannot be had. It may free blocks or raise
	the limit, and the allocation is then tried once more.

*gt_set_huge_pages*(_enabled_), *gt_set_background*(_enabled_)
	As the variables of those names, below.

*gt_stats*(_statistics_, _size_), *gt_stats_print*(_fd_, _format_)
	Bytes in use, resident, cached and mapped, in all and by size class. Pass
	the size of the struct, which later releases may extend.

*gt_profile_start*(_interval_), *gt_profile_dump*(_path_)
	Sample one allocation in about _interval_ bytes, and write the live samples
	for pprof.

## Heaps

A heap holds blocks of any size, and frees them all at once. Any thread may use
it, and plain *free*() and *realloc*() accept its blocks. A size of 0 fails with
EINVAL.

*gt_heap_new*(), *gt_heap_destroy*(_heap_)
	Make a heap, and free it with every block.

*gt_heap_new_in*(_buffer_, _size_)
	A heap inside the buffer, with no system call and no lock. It is for one
	thread at a time, and its blocks go only to the functions of its heap.

*gt_heap_alloc*(), *gt_heap_calloc*(), *gt_heap_aligned_alloc*(), *gt_heap_realloc*(), *gt_heap_free*()
	As the standard functions, with the heap first.

*gt_heap_set_limit*(_heap_, _bytes_), *gt_heap_used*(_heap_)
	Bound, and read, the usable bytes of its live blocks.

*gt_heap_walk*(_heap_, _visit_, _context_)
	Calls _visit_ on each live block, until it returns non-zero.

## Pools

A pool holds objects of one size, for one thread at a time. An idle object is
left untouched.

*gt_pool_new*(_size_), *gt_pool_new_with*(_options_)
	Make a pool. The options give an alignment, a bound on idle objects, and
	functions that construct, reset and destruct an object.

*gt_pool_alloc*(_pool_), *gt_pool_free*(_pool_, _object_)
	Take an object, and give it back. Both are inline.

*gt_pool_idle*(_pool_), *gt_pool_trim*(_pool_, _keep_)
	Count the idle objects, and destroy all but _keep_ of them.

*gt_pool_destroy*(_pool_)
	Destroys every object, idle or not.

# ENVIRONMENT

These are read once, at the start, and never by a setuid program. A size may end
in K, M, G or T. A wrong value gets a line on standard error, and the default.

*GTMALLOC_LIMIT*=_size_
	As *gt_set_limit*(). There is none by default.

*GTMALLOC_HUGE_PAGES*=0
	Asks for no transparent huge pages. By default a large heap uses them.

*GTMALLOC_BACKGROUND*=1
	Starts a thread that gives cached memory back after a few idle seconds.

*GTMALLOC_STATS*=1|json
	Prints statistics on standard error at exit.

*GTMALLOC_PROFILE*=_file_
	Samples allocations, and writes the profile at exit.

*GTMALLOC_PROFILE_INTERVAL*=_size_
	The mean bytes between samples. The default is 1M.

*GTMALLOC_PROFILE_SIGNAL*=USR1|USR2
	That signal writes the profile too.

# THE CHECKER

*gauntlet run --check* preloads _libgtmalloc-check.so_, which reports bad frees,
writes outside a block or after its free, and leaks. A report turns an exit
status of 0 into 23. It also reads:

*GTMALLOC_CHECK_LEAKS*=0
	Skips the search for leaks.

*GTMALLOC_CHECK_MISMATCHES*=0
	Accepts free, delete and delete[] for any block.

*GTMALLOC_CHECK_ABORT*=1
	Aborts at the first problem, for a debugger or a core file.

*GTMALLOC_CHECK_FRAMES*=_count_
	Frames in a stack, from 1 to 64. The default is 16.

*GTMALLOC_CHECK_QUARANTINE*=_size_
	How much freed memory is held back. The default is 64M.

# SEE ALSO

*gauntlet*(1), *malloc*(3), *ld.so*(8), and _api.md_ and _deploying.md_ in
_share/doc/gauntlet/docs_.
