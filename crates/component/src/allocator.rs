//! Keeps freed small blocks in lists by size. A verdict makes a few dozen short-lived allocations,
//! and the general allocator would take a quarter of its time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const STEP: usize = 32;
const CLASSES: usize = 32;
/// Each list is bounded, so that one huge call cannot hold on to its memory.
const MAX_KEPT: u32 = 128;

struct Recycler {
    /// The first free block of each size, which holds the address of the next, and the length of the list.
    free: [Cell<(*mut u8, u32)>; CLASSES],
}

// SAFETY: the component has one thread.
unsafe impl Sync for Recycler {}

#[global_allocator]
static RECYCLER: Recycler = Recycler { free: [const { Cell::new((null_mut(), 0)) }; CLASSES] };

impl Recycler {
    /// The list for a layout, and the layout of its blocks.
    fn class(&self, layout: Layout) -> Option<(&Cell<(*mut u8, u32)>, Layout)> {
        let class = layout.size().wrapping_sub(1) / STEP;
        let list = self.free.get(class).filter(|_| layout.align() <= 8)?;
        Some((list, Layout::from_size_align((class + 1) * STEP, 8).ok()?))
    }
}

// SAFETY: a block on a list came from `System` with that list's layout, which is large and aligned enough
// for every layout of its class and for a pointer, and nothing else refers to it.
unsafe impl GlobalAlloc for Recycler {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some((list, block)) = self.class(layout) else { return unsafe { System.alloc(layout) } };
        let (first, length) = list.get();
        if first.is_null() {
            return unsafe { System.alloc(block) };
        }
        list.set((unsafe { first.cast::<*mut u8>().read() }, length - 1));
        first
    }

    #[inline(never)]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        match self.class(layout) {
            Some((list, _)) if list.get().1 < MAX_KEPT => {
                let (next, length) = list.get();
                unsafe { pointer.cast::<*mut u8>().write(next) };
                list.set((pointer, length + 1));
            }
            class => unsafe { System.dealloc(pointer, class.map_or(layout, |(_, block)| block)) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (self.class(layout), self.class(wanted)) {
            (None, None) => unsafe { System.realloc(pointer, layout, size) },
            (Some((_, old)), Some((_, new))) if old == new => pointer,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    pointer.copy_to_nonoverlapping(moved, layout.size().min(size));
                    self.dealloc(pointer, layout);
                }
                moved
            },
        }
    }
}
