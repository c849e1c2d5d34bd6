//! The loop that joins the parts, and the socket server.
//!
//! One thread owns the world and the database. Requests and jobs run on other threads, and reach
//! it only through a [`Handle`](handle::Handle), so nothing slow ever holds it up.

mod acting;
mod awake;
mod engine;
mod handle;
mod health;
mod housekeeping;
mod jobs;
mod logging;
mod places;
mod requests;
mod server;
mod starting;
mod tails;
mod transcripts;
mod views;

use reprise_core::{Code, Refusal};
use reprise_host::{DataFolder, EngineLock};

use crate::engine::Engine;
pub use crate::health::doctor;

/// Runs an engine until it is stopped or idle. Returns at once if the folder has one already.
pub fn serve(folder: DataFolder) -> Result<(), Refusal> {
    let Some(lock) = EngineLock::acquire(&folder).map_err(cannot("lock its data folder"))? else {
        return Ok(());
    };
    logging::init(&folder);
    let (engine, inbox) = match Engine::open(folder.clone(), lock.predecessor_died()) {
        Ok(opened) => opened,
        Err(refusal) => {
            lock.release();
            return Err(refusal);
        }
    };
    let server = server::listen(&folder, engine.handle.clone(), engine.feed.clone())
        .map_err(cannot("open its socket"))?;
    tracing::info!(
        pid = std::process::id(),
        predecessor_died = lock.predecessor_died(),
        "engine started"
    );
    let ending = engine.run(inbox);
    server.close();
    tracing::info!(?ending, "engine ended");
    ending?;
    lock.release();
    Ok(())
}

fn cannot(what: &'static str) -> impl Fn(std::io::Error) -> Refusal {
    move |error| {
        Refusal::new(Code::EngineUnavailable, format!("The engine cannot {what}: {error}.")).hint(
            "Check that the data folder can be written to, or name another with REPRISE_HOME.",
        )
    }
}
