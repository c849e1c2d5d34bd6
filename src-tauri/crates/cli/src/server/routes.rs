//! The routes. `ui/src/shell/browser.ts` is their only client.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use reprise_api::Health;
use reprise_host::environment;
use serde_json::value::RawValue;

use super::reply::{BodyLimit, Refused, Reply, blocking};
use super::{Server, feed, guard, transfers};

pub fn all(server: Arc<Server>) -> Router {
    Router::new()
        .route("/api/call", post(call))
        .route("/api/feed", post(feed::subscribe))
        .route("/api/health", post(health))
        .route("/api/path", post(resolve_path))
        .route("/api/upload", post(transfers::upload))
        .route("/api/transcript", post(transfers::export_transcript))
        .route_layer(from_fn_with_state(server.clone(), guard::require_session))
        // Only what follows needs no session.
        .route("/api/pair", post(guard::pair))
        .fallback(get(ui_file))
        .layer(from_fn_with_state(server.clone(), guard::refuse_foreigners))
        .with_state(server)
}

async fn call(State(server): State<Arc<Server>>, body: Body) -> Reply<Json<Box<RawValue>>> {
    let request = BodyLimit::LARGE.parse(body).await?;
    blocking(move || Ok(Json(server.engine.client().relay(request)?))).await
}

/// This is not a request, because it must work when no engine can start.
async fn health(State(server): State<Arc<Server>>, body: Body) -> Reply<Json<Health>> {
    let fix = BodyLimit::SMALL.parse(body).await?;
    blocking(move || {
        let health =
            reprise_engine::doctor(&server.engine.folder, &environment::current(), fix, false);
        server.feed.try_now();
        Ok(Json(health?))
    })
    .await
}

async fn resolve_path(body: Body) -> Reply<Json<String>> {
    let (path, folder): (String, Option<String>) = BodyLimit::LARGE.parse(body).await?;
    Ok(Json(reprise_host::resolve_typed_path(&path, folder.as_deref())))
}

/// The UI's files are the same for everyone, and a browser needs them in order to pair.
async fn ui_file(State(server): State<Arc<Server>>, uri: Uri) -> Reply<impl IntoResponse> {
    let path = Some(uri.path().trim_start_matches('/'))
        .filter(|it| !it.is_empty())
        .unwrap_or("index.html");
    let content = (server.ui_files)(path).ok_or_else(|| {
        Refused::new(
            StatusCode::NOT_FOUND,
            "There is no such page.",
            "Open the address in the link.",
        )
    })?;
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    // An asset's name changes with its content.
    let caching =
        if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, caching)], content))
}
