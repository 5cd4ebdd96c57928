//! gtmalloc as a Rust program's global allocator.
//!
//! ```
//! #[global_allocator]
//! static ALLOCATOR: gtmalloc::Gtmalloc = gtmalloc::Gtmalloc;
//!
//! let words: Vec<String> = (0..1000).map(|number| number.to_string()).collect();
//! assert_eq!(words[42], "42");
//! ```
#![no_std]
#![deny(missing_docs, unsafe_op_in_unsafe_fn)]

use core::alloc::{GlobalAlloc, Layout};

extern "C" {
    fn gt_malloc(size: usize) -> *mut u8;
    fn gt_calloc(count: usize, size: usize) -> *mut u8;
    fn gt_aligned_alloc(alignment: usize, size: usize) -> *mut u8;
    fn gt_realloc(block: *mut u8, size: usize) -> *mut u8;
    fn gt_free(block: *mut u8);
}

/// Every block has this alignment, and it is all that `gt_realloc` keeps.
const ALIGNMENT: usize = 16;

/// The allocator. The `GTMALLOC_` variables apply to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gtmalloc;

// SAFETY: each function returns null or a block of at least the layout's size and alignment, which
// any thread may free, and none unwinds.
unsafe impl GlobalAlloc for Gtmalloc {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            unsafe { gt_malloc(layout.size()) }
        } else {
            unsafe { gt_aligned_alloc(layout.align(), layout.size()) }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            return unsafe { gt_calloc(1, layout.size()) };
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            return unsafe { gt_realloc(old, size) };
        }
        let block = unsafe { gt_aligned_alloc(layout.align(), size) };
        if !block.is_null() {
            unsafe {
                block.copy_from_nonoverlapping(old, size.min(layout.size()));
                gt_free(old);
            }
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { gt_free(block) }
    }
}
