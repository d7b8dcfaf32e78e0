//! Ends the hook before the host does: a host that gives up on a hook may run the call.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The longest that anything but a wait for a person may take.
const MAX_WORK: Duration = Duration::from_secs(30);
const MAX_PATIENCE: Duration = Duration::from_secs(10);

/// Dropping it stops the watch.
pub struct Deadline {
    last: Instant,
    /// How long one exchange with the relay may take.
    pub patience: Duration,
    postpone: Sender<Instant>,
}

impl Deadline {
    /// A sleeping thread calls `expire`, because nothing else can interrupt a read that never ends.
    pub fn watch(host_limit: Duration, expire: impl FnOnce() + Send + 'static) -> Result<Self> {
        let (start, patience) = (Instant::now(), MAX_PATIENCE.min(host_limit / 10));
        let last = start + host_limit - patience;
        let (postpone, changes) = mpsc::channel();
        let mut due = last.min(start + MAX_WORK);
        let watch = move || {
            loop {
                match changes.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    Ok(later) => due = later,
                    Err(RecvTimeoutError::Timeout) => return expire(),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        thread::Builder::new().spawn(watch).context("cannot start the hook's timer")?;
        Ok(Self { last, patience, postpone })
    }

    /// Lifts the limit on work, and gives the longest wait that leaves time for a last poll and a withdrawal.
    pub fn start_waiting(&self) -> Duration {
        let _ = self.postpone.send(self.last);
        self.last.saturating_duration_since(Instant::now()).saturating_sub(3 * self.patience)
    }
}
