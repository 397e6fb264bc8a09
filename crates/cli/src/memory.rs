//! Running out of memory ends the program with a message, where Rust would abort it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};

use crate::exit;

const MESSAGE: &[u8] =
    b"error: out of memory. Raise the limit (`ulimit -v`), or give a smaller input\n";

struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

// SAFETY: each call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: passed on to the caller.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(block, layout) }
    }
}

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let _ = io::stderr().write_all(MESSAGE);
        nvperf::remove_unfinished_files();
        std::process::exit(exit::UNABLE.into());
    }
    block
}
