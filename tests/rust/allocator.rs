//! The contract of `GlobalAlloc`, and that the program's blocks are gtmalloc's.

use gtmalloc::Gtmalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::{slice, thread};

#[global_allocator]
static ALLOCATOR: Gtmalloc = Gtmalloc;

extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn gt_usable_size(block: *const u8) -> usize;
}

unsafe fn holds_only(block: *const u8, size: usize, byte: u8) -> bool {
    slice::from_raw_parts(block, size)
        .iter()
        .all(|&each| each == byte)
}

#[test]
fn every_layout_is_aligned_zeroed_and_survives_a_resize() {
    for alignment in (0..=21).map(|bits| 1 << bits) {
        for size in [1, 24, 1000, 5000, 300_000] {
            for new_size in [size / 2 + 1, size * 3] {
                let layout = Layout::from_size_align(size, alignment).unwrap();
                unsafe {
                    let dirty = Gtmalloc.alloc(layout);
                    dirty.write_bytes(7, size);
                    Gtmalloc.dealloc(dirty, layout);
                    let block = Gtmalloc.alloc_zeroed(layout);
                    assert!(block as usize % alignment == 0 && holds_only(block, size, 0));
                    block.write_bytes(9, size);
                    let moved = Gtmalloc.realloc(block, layout, new_size);
                    assert_eq!(moved as usize % alignment, 0);
                    assert!(holds_only(moved, size.min(new_size), 9));
                    Gtmalloc.dealloc(moved, Layout::from_size_align(new_size, alignment).unwrap());
                }
            }
        }
    }
}

#[test]
fn a_failed_resize_keeps_the_block() {
    for alignment in [8, 256] {
        let layout = Layout::from_size_align(100, alignment).unwrap();
        unsafe {
            let block = Gtmalloc.alloc_zeroed(layout);
            assert!(Gtmalloc.realloc(block, layout, 1 << 62).is_null());
            assert!(holds_only(block, 100, 0));
            Gtmalloc.dealloc(block, layout);
        }
    }
}

#[test]
fn blocks_pass_between_threads() {
    let makers: Vec<_> = (0..4)
        .map(|_| thread::spawn(|| (0..10_000).map(|n| n.to_string()).collect::<Vec<_>>()))
        .collect();
    for maker in makers {
        assert_eq!(maker.join().unwrap().concat().len(), 38_890);
    }
}

/// glibc's usable sizes are 8 more than a multiple of 16, and gtmalloc's are multiples.
#[test]
fn malloc_is_replaced_only_on_request() {
    let is_ours = |block| unsafe { gt_usable_size(block) % 16 == 0 };
    assert!(is_ours(vec![0u8; 100].as_ptr()));
    assert_eq!(
        is_ours(unsafe { malloc(100) }),
        cfg!(feature = "replace-malloc")
    );
}
