//! Wakes long polls. A wake-up carries no news: the woken poll reads the database again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Default)]
pub(super) struct Waiters {
    by_id: Mutex<HashMap<String, watch::Sender<()>>>,
    lists: watch::Sender<()>,
    stopping: watch::Sender<bool>,
}

impl Waiters {
    /// Subscribe before reading the database, so that no change falls between the two.
    pub fn on_request(&self, id: &str) -> watch::Receiver<()> {
        self.requests().entry(id.to_owned()).or_default().subscribe()
    }

    pub fn on_any_change(&self) -> watch::Receiver<()> {
        self.lists.subscribe()
    }

    /// Waits for a change or until `deadline`. False means that the relay is stopping.
    pub async fn wait(&self, changes: &mut watch::Receiver<()>, deadline: Instant) -> bool {
        tokio::select! {
            () = self.released() => false,
            _ = tokio::time::timeout_at(deadline, changes.changed()) => true,
        }
    }

    pub fn wake(&self, id: &str) {
        if let Some(waiter) = self.requests().get(id) {
            waiter.send_replace(());
        }
        self.lists.send_replace(());
    }

    /// Wakes the lists and the polls of requests no longer pending, and forgets polls that have ended.
    pub fn wake_closed(&self, is_pending: impl Fn(&str) -> bool) {
        self.requests().retain(|id, waiter| {
            if !is_pending(id) {
                waiter.send_replace(());
            }
            !waiter.is_closed()
        });
        self.lists.send_replace(());
    }

    pub fn release_all(&self) {
        self.stopping.send_replace(true);
    }

    pub async fn released(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }

    fn requests(&self) -> MutexGuard<'_, HashMap<String, watch::Sender<()>>> {
        self.by_id.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
