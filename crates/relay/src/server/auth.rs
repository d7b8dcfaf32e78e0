//! Who is calling. The only credential is a header that no other site can make a browser send,
//! so there is nothing to forge across sites.

use axum::http::HeaderMap;

use super::Relay;
use super::error::ApiError;
use crate::store::{Caller, Role};

pub(super) fn bearer(headers: &HeaderMap) -> Result<&str, ApiError> {
    let header = headers.get("authorization").and_then(|value| value.to_str().ok());
    match header.and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(ApiError::Unauthorized),
    }
}

impl Relay {
    /// Read from the database every time, so that a revocation holds at once on every relay.
    pub(super) async fn identify(&self, headers: &HeaderMap) -> Result<Caller, ApiError> {
        self.store.caller(bearer(headers)?).await?.ok_or(ApiError::Unauthorized)
    }

    /// Identifies the caller, counts the call against its rate, and checks its role if one is given.
    pub(super) async fn admit(&self, headers: &HeaderMap, role: Option<Role>) -> Result<Caller, ApiError> {
        let caller = self.identify(headers).await?;
        if !self.rates.take(&caller.token_id, std::time::Instant::now()) {
            return Err(ApiError::RateLimited);
        }
        match role {
            Some(needs) if needs != caller.role => Err(ApiError::Forbidden { needs }),
            _ => Ok(caller),
        }
    }
}
