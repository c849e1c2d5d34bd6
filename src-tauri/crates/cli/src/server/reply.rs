//! What every route needs: a bounded body, a thread to block on, and refusals as responses.

use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use reprise_api::{MAX_REQUEST_BYTES, parse_fault};
use reprise_core::{Code, Refusal};
use serde::de::DeserializeOwned;

pub type Reply<T> = Result<T, Refused>;

pub struct Refused(pub StatusCode, pub Refusal);

impl Refused {
    pub fn new(status: StatusCode, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(status, Refusal::new(Code::BadUsage, cause).hint(fix))
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, refusal)
    }
}

impl From<std::io::Error> for Refused {
    fn from(error: std::io::Error) -> Self {
        let refusal =
            Refusal::new(Code::Storage, format!("The server cannot use its files: {error}."));
        Self(StatusCode::INTERNAL_SERVER_ERROR, refusal.hint("Run `reprise doctor` on the server."))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

#[derive(Clone, Copy)]
pub struct BodyLimit {
    pub bytes: usize,
    pub time: Duration,
}

impl BodyLimit {
    /// For a request that needs no session.
    pub const SMALL: Self = Self { bytes: 1 << 10, time: Duration::from_secs(10) };
    pub const LARGE: Self = Self { bytes: MAX_REQUEST_BYTES, time: Duration::from_secs(10 * 60) };

    pub async fn read(self, body: Body) -> Reply<Bytes> {
        let read = tokio::time::timeout(self.time, to_bytes(body, self.bytes)).await;
        let read = read.map_err(|_| {
            Refused::new(
                StatusCode::REQUEST_TIMEOUT,
                "The request took too long to arrive.",
                "Try again.",
            )
        })?;
        read.map_err(|_| {
            let cause = format!(
                "That is too large to send: the server takes {} kB at most.",
                self.bytes / 1000
            );
            Refused::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                cause,
                "Copy a large file to the server, and type its path there.",
            )
        })
    }

    pub async fn parse<T: DeserializeOwned>(self, body: Body) -> Reply<T> {
        serde_json::from_slice(&self.read(body).await?).map_err(|error| {
            let cause = format!("The server cannot read this request: {}.", parse_fault(&error));
            Refused::new(
                StatusCode::BAD_REQUEST,
                cause,
                "If Reprise was updated, load the page again.",
            )
        })
    }
}

/// The work runs to its end even if the browser goes away, as a phone's does when it is locked.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Reply<T> + Send + 'static,
) -> Reply<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        Refusal::new(Code::Internal, format!("The request broke off: {error}.")).hint("Try again.")
    })?
}
