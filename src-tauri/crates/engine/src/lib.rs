//! The loop that joins the parts, and the socket server.
//!
//! One thread owns the world and the database. Requests and the workspace's jobs run on other threads,
//! and reach it only through a [`Handle`](handle::Handle), so nothing slow ever holds it up.

mod acting;
mod awake;
mod concealing;
mod engine;
mod environments;
mod handle;
mod health;
mod housekeeping;
mod import;
mod jobs;
mod landed_work;
mod logging;
mod morning;
mod places;
mod projects;
mod requests;
mod review;
mod server;
mod starting;
mod timeline;
mod transcripts;
mod upgrade;
mod views;

use reprise_core::{Code, Refusal};
use reprise_host::{DataFolder, Departure, EngineLock};

use crate::engine::{Ending, Engine};
pub use crate::health::doctor;
pub use crate::jobs::{account, ask_who_pays};
pub use crate::morning::suggested;

/// Runs an engine until it is stopped or idle. Returns at once if the folder has one already.
pub fn serve(folder: DataFolder) -> Result<(), Refusal> {
    if folder.is_full() {
        folder.drop_ballast();
    }
    let Some(lock) = EngineLock::acquire(&folder).map_err(cannot("lock its data folder"))? else {
        return Ok(());
    };
    logging::init(&folder);
    let opened = Engine::open(folder.clone(), &lock).and_then(|(engine, inbox)| {
        let server = server::listen(&folder, engine.handle.clone(), engine.feed.clone());
        Ok((engine, inbox, server.map_err(cannot("open its socket"))?))
    });
    let (engine, inbox, server) = match opened {
        Ok(opened) => opened,
        Err(refusal) => {
            tracing::error!(%refusal, "the engine cannot start");
            lock.hand_back();
            return Err(refusal);
        }
    };
    tracing::info!(pid = std::process::id(), predecessor = ?lock.predecessor(), "engine started");
    let ending = engine.run(inbox, &lock);
    server.close();
    tracing::info!(?ending, "engine ended");
    if matches!(ending, Ok(Ending::Idle)) {
        // No launch is left to use these copies, and the user may log out.
        let _ = std::fs::remove_dir_all(folder.logins());
    }
    lock.leave(match ending? {
        Ending::Interrupted => Departure::Interrupted,
        Ending::Idle | Ending::Asked => Departure::Orderly,
    });
    Ok(())
}

fn cannot(what: &'static str) -> impl Fn(std::io::Error) -> Refusal {
    move |error| {
        Refusal::new(Code::EngineUnavailable, format!("The engine cannot {what}: {error}.")).hint(
            "Check that the data folder can be written to, or name another with REPRISE_HOME.",
        )
    }
}
