//! Who is let in: our own page, at our own name, with a session.
//!
//! A session is a bearer token and not a cookie. A browser sends a cookie to every port of a host,
//! and so to any server that a task's code runs there.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::*;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use reprise_core::text::headline;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::listener::LocalAddress;
use super::reply::{BodyLimit, Refused, Reply, blocking};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const MOST_WRONG_CODES: usize = 10;
const WRONG_CODES_COUNT_FOR: Duration = Duration::from_secs(60);
const NAME_CHARS: usize = 60;

/// The token of a request that has been let in.
#[derive(Clone)]
pub struct Token(pub String);

/// When each recent attempt to pair began, unless it has succeeded.
#[derive(Default)]
pub struct WrongCodes(Mutex<Vec<Instant>>);

impl WrongCodes {
    /// Attempts run one at a time, so that many at once cannot pass the limit.
    fn attempt<T>(&self, pair: impl FnOnce() -> Reply<Option<T>>) -> Reply<T> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|at| at.elapsed() < WRONG_CODES_COUNT_FOR);
        if recent.len() >= MOST_WRONG_CODES {
            let cause = "Too many wrong links have been tried.";
            return Err(Refused::new(
                StatusCode::TOO_MANY_REQUESTS,
                cause,
                "Wait a minute, and open the link again.",
            ));
        }
        pair()?.ok_or_else(|| {
            recent.push(Instant::now());
            unpaired("This link has been used, or has expired.")
        })
    }
}

pub async fn refuse_foreigners(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    let (origin, headers) = (&server.origin, request.headers());
    let host = text(headers, HOST).unwrap_or_default();
    let is_ours = origin.admits_host(host)
        && text(headers, ORIGIN).is_none_or(|page| origin.admits_page(page, host));
    let mut response = if is_ours {
        next.run(request).await
    } else {
        let fix = "Use the address in the link, or name this one with `reprise serve --url`.";
        Refused::new(
            StatusCode::FORBIDDEN,
            "Reprise is not served under this name or to this page.",
            fix,
        )
        .into_response()
    };
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// This runs before any of the body is read.
pub async fn require_session(
    State(server): State<Arc<Server>>,
    mut request: Request,
    next: Next,
) -> Reply<Response> {
    let given = text(request.headers(), AUTHORIZATION).and_then(|it| it.strip_prefix("Bearer "));
    let token = given.unwrap_or_default().to_owned();
    if !server.browsers.admits(&token)? {
        return Err(unpaired("This browser is not paired."));
    }
    request.extensions_mut().insert(Token(token));
    Ok(next.run(request).await)
}

#[derive(Deserialize)]
struct Pairing {
    code: String,
    name: String,
}

pub async fn pair(
    State(server): State<Arc<Server>>,
    Extension(LocalAddress(address)): Extension<LocalAddress>,
    body: Body,
) -> Reply<Json<Value>> {
    let Pairing { code, name } = BodyLimit::SMALL.parse(body).await?;
    let name = headline(&name, NAME_CHARS);
    let (id, token) = blocking(move || {
        server.wrong_codes.attempt(|| {
            // A task may have read the link in a log, and a session would let it out of its sandbox.
            if server.engine.folder.is_launch_connected_to(address) {
                return Err(Refused::new(
                    StatusCode::FORBIDDEN,
                    "Nobody can pair while a task is connected to this server.",
                    "Open the link again in a moment. If this lasts, stop the task that calls the server.",
                ));
            }
            Ok(server.browsers.pair(&code, name)?)
        })
    })
    .await?;
    Ok(Json(json!({ "id": id, "token": token })))
}

fn unpaired(cause: &str) -> Refused {
    Refused::new(
        StatusCode::UNAUTHORIZED,
        cause,
        "Run `reprise serve --pair` on the server, and open the link that it prints.",
    )
}

/// A value that is not text counts as empty, and not as absent.
fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
