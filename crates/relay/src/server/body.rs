//! Reading bodies within limits on size, time and memory.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::ApiError;
use crate::api::MAX_REQUEST_BYTES;

const BODY_WAIT: Duration = Duration::from_secs(60);
/// A body this small never queues behind a large one.
const SMALL_BYTES: usize = 64 << 10;

/// Bounds the bytes of large requests that are in memory at once.
pub(super) struct Budget(Semaphore);

impl Default for Budget {
    fn default() -> Self {
        Self(Semaphore::new(MAX_REQUEST_BYTES))
    }
}

impl Budget {
    /// An unknown size counts as the largest.
    pub async fn reserve(&self, bytes: Option<u64>) -> Result<Option<SemaphorePermit<'_>>, ApiError> {
        let bytes = bytes.unwrap_or(u64::MAX).min(MAX_REQUEST_BYTES as u64);
        if bytes <= SMALL_BYTES as u64 {
            return Ok(None);
        }
        Ok(Some(self.0.acquire_many(bytes as u32).await.map_err(anyhow::Error::from)?))
    }
}

pub(super) async fn read_json<T: DeserializeOwned>(body: Body, limit: usize) -> Result<T, ApiError> {
    let mut bytes = Vec::new();
    if stream(body, |chunk| bytes.extend_from_slice(chunk), limit).await? > limit {
        return Err(ApiError::TooLarge { limit });
    }
    serde_json::from_slice(&bytes).map_err(|error| ApiError::Invalid(format!("the body is wrong: {error}")))
}

/// A client that is still sending sees an early refusal as a broken connection, and would retry it.
pub(super) async fn discard(body: Body) {
    let _ = stream(body, |_| {}, 0).await;
}

/// Passes on the chunks within `limit`, reads a bounded amount past it, and returns the bytes seen.
async fn stream(mut body: Body, mut keep: impl FnMut(&[u8]), limit: usize) -> Result<usize, ApiError> {
    let read = async {
        let mut seen = 0;
        while seen <= 2 * MAX_REQUEST_BYTES
            && let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await
        {
            let chunk = frame.map_err(|_| ApiError::TooSlow)?.into_data().unwrap_or_default();
            seen += chunk.len();
            if seen <= limit {
                keep(&chunk);
            }
        }
        Ok(seen)
    };
    tokio::time::timeout(BODY_WAIT, read).await.unwrap_or(Err(ApiError::TooSlow))
}
