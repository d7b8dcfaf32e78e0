//! The API's errors.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::api::ErrorBody;
use crate::store::Role;

pub(super) enum ApiError {
    Invalid(String),
    Unauthorized,
    Forbidden { needs: Role },
    UnknownRequest,
    UnknownRoute,
    TooSlow,
    Conflict,
    Answered { actor: String },
    Expired,
    Cancelled,
    TooLarge { limit: usize },
    RateLimited,
    TooManyPending,
    Unavailable,
}

/// The cause goes to the relay's log, not to the caller.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        super::warn("a call failed", &error);
        Self::Unavailable
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (status, code, message) = match self {
            Self::Invalid(cause) => (StatusCode::BAD_REQUEST, "invalid", cause),
            Self::Unauthorized => {
                (StatusCode::UNAUTHORIZED, "unauthorized", "the token is missing, unknown or revoked".into())
            }
            Self::Forbidden { needs } => {
                (StatusCode::FORBIDDEN, "forbidden", format!("this needs an {}'s token", needs.as_str()))
            }
            Self::UnknownRequest => (StatusCode::NOT_FOUND, "unknown", "the request is unknown".into()),
            Self::UnknownRoute => (StatusCode::NOT_FOUND, "no-route", "there is no such route".into()),
            Self::TooSlow => {
                (StatusCode::REQUEST_TIMEOUT, "too-slow", "the body did not arrive in time".into())
            }
            Self::Conflict => (StatusCode::CONFLICT, "conflict", "another request has this id".into()),
            Self::Answered { actor } => {
                (StatusCode::CONFLICT, "answered", format!("the request was already answered by {actor}"))
            }
            Self::Expired => (StatusCode::CONFLICT, "expired", "the request has expired".into()),
            Self::Cancelled => (StatusCode::CONFLICT, "cancelled", "the request was cancelled".into()),
            Self::TooLarge { limit } => {
                (StatusCode::PAYLOAD_TOO_LARGE, "too-large", format!("the body is over {limit} bytes"))
            }
            Self::RateLimited => {
                (StatusCode::TOO_MANY_REQUESTS, "rate-limited", "this token is calling too often".into())
            }
            Self::TooManyPending => {
                (StatusCode::TOO_MANY_REQUESTS, "too-many-pending", "this token has too much pending".into())
            }
            Self::Unavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, "unavailable", "the relay's database failed".into())
            }
        };
        let header = match status {
            StatusCode::UNAUTHORIZED => Some([("www-authenticate", "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([("retry-after", "1")]),
            _ => None,
        };
        (status, header, Json(ErrorBody { code: code.into(), message })).into_response()
    }
}
