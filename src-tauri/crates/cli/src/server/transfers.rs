//! Files that go up from a browser or down to it. The engine reads and writes them by their paths.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use futures_util::stream;
use reprise_api::ExportTranscript;
use serde::Deserialize;
use tempfile::TempDir;

use super::Server;
use super::reply::{BodyLimit, Reply, blocking};

/// A piece holds its own copy of what it was made from, so an upload is soon of no use.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
const CHUNK_BYTES: u64 = 256 << 10;

#[derive(Deserialize)]
pub struct Upload {
    name: String,
}

/// Returns the file's path. It keeps its name, which tells an importer its format.
pub async fn upload(
    State(server): State<Arc<Server>>,
    Query(Upload { name }): Query<Upload>,
    body: Body,
) -> Reply<Json<String>> {
    let content = BodyLimit::LARGE.read(body).await?;
    blocking(move || {
        let folder = new_folder(&server)?;
        let name = Path::new(&name).file_name().unwrap_or("upload".as_ref());
        fs::write(folder.path().join(name), content)?;
        Ok(Json(folder.keep().join(name).display().to_string()))
    })
    .await
}

pub async fn export_transcript(State(server): State<Arc<Server>>, body: Body) -> Reply<Body> {
    let (source, filter) = BodyLimit::LARGE.parse(body).await?;
    let (mut file, folder) = blocking(move || {
        let folder = new_folder(&server)?;
        let to = folder.path().join("transcript.md").display().to_string();
        let exported = server.engine.client().call(ExportTranscript { source, filter, to })?;
        Ok((File::open(exported.path)?, folder))
    })
    .await?;
    let next_chunk = move || {
        // The folder is deleted once the body is dropped.
        let (_kept, mut chunk) = (&folder, Vec::new());
        let read = file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
        read.map(|length| (length > 0).then_some(chunk)).transpose()
    };
    Ok(Body::from_stream(stream::iter(std::iter::from_fn(next_chunk))))
}

/// It also deletes the old ones.
fn new_folder(server: &Server) -> io::Result<TempDir> {
    let parent = server.engine.folder.transfers();
    fs::create_dir_all(&parent)?;
    for earlier in fs::read_dir(&parent)?.flatten() {
        let modified = earlier.metadata().and_then(|it| it.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_dir_all(earlier.path());
        }
    }
    TempDir::new_in(parent)
}
