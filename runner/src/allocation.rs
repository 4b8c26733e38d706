//! Counts what one piece of work allocates. This is how an engine's memory is measured, since an
//! engine has no process of its own.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system's allocator, which also counts while [`peak_bytes`] runs. An executable that measures
/// engines names it as its `#[global_allocator]`.
#[derive(Debug)]
pub struct CountingAllocator;

#[derive(Clone, Copy, Default)]
struct Count {
    held: usize,
    peak: usize,
}

thread_local! {
    /// The cell has no destructor and needs no set-up, so using it never allocates.
    static COUNT: Cell<Option<Count>> = const { Cell::new(None) };
}

#[inline]
fn note(taken: usize, returned: usize) {
    if let Some(Count { held, peak }) = COUNT.get() {
        // A block that moves is held twice for a moment, so the peak is taken before the
        // old block is subtracted.
        let held = held.saturating_add(taken);
        COUNT.set(Some(Count { held: held.saturating_sub(returned), peak: peak.max(held) }));
    }
}

// SAFETY: every call goes to `System` with its arguments unchanged, and `note` neither allocates
// nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size(), 0);
        // SAFETY: the caller gives a layout of non-zero size.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size(), 0);
        // SAFETY: the caller gives a layout of non-zero size.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(0, layout.size());
        // SAFETY: the caller got `block` from us with this layout, and so from `System`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        note(new_size, layout.size());
        // SAFETY: as for `dealloc`, and the caller gives a valid new size.
        unsafe { System.realloc(block, layout, new_size) }
    }
}

/// Runs `work`, and gives the most that it held at once on this thread. None if the executable has
/// another allocator.
pub fn peak_bytes<T>(work: impl FnOnce() -> T) -> Option<(T, u64)> {
    COUNT.set(Some(Count::default()));
    drop(std::hint::black_box(Box::new(0_u8)));
    let is_counting = COUNT.replace(Some(Count::default())).is_some_and(|count| count.peak > 0);
    let outcome = work();
    COUNT.take().filter(|_| is_counting).map(|count| (outcome, count.peak as u64))
}
