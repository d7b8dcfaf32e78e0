//! The limit on calls for each token.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A token may spend this much of its allowance at once.
const BURST: Duration = Duration::from_secs(30);

pub(super) struct Rates {
    cost: Duration,
    /// When each token's allowance will be whole again.
    rested_at: Mutex<HashMap<String, Instant>>,
}

impl Rates {
    pub fn new(calls_per_second: u32) -> Self {
        Self { cost: Duration::from_secs(1) / calls_per_second, rested_at: Mutex::default() }
    }

    pub fn take(&self, token_id: &str, now: Instant) -> bool {
        let mut tokens = self.rested_at.lock().unwrap_or_else(PoisonError::into_inner);
        let rested_at = tokens.entry(token_id.to_owned()).or_insert(now);
        let next = now.max(*rested_at) + self.cost;
        let allowed = next <= now + BURST;
        if allowed {
            *rested_at = next;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allows_a_burst_then_the_steady_rate() {
        let (rates, start) = (Rates::new(2), Instant::now());
        let taken = |token, seconds| {
            (0..100).filter(|_| rates.take(token, start + Duration::from_secs(seconds))).count()
        };
        assert_eq!([taken("a", 0), taken("a", 3), taken("b", 3), taken("a", 1000)], [60, 6, 60, 60]);
    }
}
