//! A channel and a clock that do what a test says, and note how they were used.

use gatepost_core::{Host, Reply, Request};
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Scripted {
    pub now: u64,
    pub submit_error: Option<String>,
    /// By call id. Any other call is waiting.
    pub replies: HashMap<String, Result<Reply, String>>,
    /// `submit ID` and `poll ID`, in order.
    pub uses: Vec<String>,
    pub requests: Vec<Request>,
    pub clock_reads: u32,
}

impl Host for Scripted {
    fn approvals_submit(&mut self, request: Request) -> Result<(), String> {
        self.uses.push(format!("submit {}", request.id));
        self.requests.push(request);
        self.submit_error.clone().map_or(Ok(()), Err)
    }

    fn approvals_poll(&mut self, id: &str) -> Result<Reply, String> {
        self.uses.push(format!("poll {id}"));
        self.replies.get(id).cloned().unwrap_or(Ok(Reply::Waiting))
    }

    fn clock(&mut self) -> u64 {
        self.clock_reads += 1;
        self.now
    }
}
