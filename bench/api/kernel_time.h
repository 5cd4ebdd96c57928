/* The time that this process's allocators spend asking the kernel to take pages back. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* In madvise and munmap, so far. For a program in which one thread allocates. */
double kernel_seconds(void);

#ifdef __cplusplus
}
#endif
