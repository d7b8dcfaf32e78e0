//! Keeps text that is built during an analysis alive for as long as the result borrows it.

use std::cell::OnceCell;

/// A chain of strings that grows through a shared reference.
#[derive(Default)]
pub struct Arena {
    next: OnceCell<Box<(String, Arena)>>,
}

impl Arena {
    /// Stores `text`, and returns it with the new end of the chain.
    pub(crate) fn keep(&self, text: String) -> (&str, &Self) {
        let mut end = self;
        while let Some(link) = end.next.get() {
            end = &link.1;
        }
        let link = end.next.get_or_init(|| Box::new((text, Self::default())));
        (&link.0, &link.1)
    }
}

impl Drop for Arena {
    /// A link at a time: the default would recurse as deep as the chain is long.
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut link) = next {
            next = link.1.next.take();
        }
    }
}
