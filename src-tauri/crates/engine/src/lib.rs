//! The loop that joins the parts, and the socket server.
//!
//! One thread changes the world and writes the database, and only in answer to a
//! [`Message`](message::Message). Requests and jobs run on other threads. Through a
//! [`Handle`](handle::Handle) they read the [`State`](state::State) and send messages.

mod actions;
mod awake;
mod browsers;
mod clock;
mod concealing;
mod engine;
mod environments;
mod events;
mod forge;
mod handle;
mod health;
mod housekeeping;
mod import;
mod jobs;
mod landed_work;
mod live_output;
mod logging;
mod message;
mod morning;
mod notices;
mod places;
mod projects;
mod requests;
mod review;
mod server;
mod service;
mod starting;
mod state;
mod transcripts;
mod tryout;
mod upgrade;
mod views;
mod watchdog;

use reprise_core::{Code, Refusal};
use reprise_host::{DataFolder, EngineExit, EngineLock};
pub use reprise_workspace::{account, ask_who_pays};

use crate::engine::Engine;
pub use crate::health::{doctor, doctor_trial};
use crate::message::ExitReason;
pub use crate::morning::suggested;
pub use crate::watchdog::{Handover, run_watchdog};

/// Runs an engine until it is stopped or idle. Returns at once if the folder has one already.
/// A watchdog that replaces a dead engine passes on what that knew.
pub fn serve(folder: DataFolder, handover: Option<Handover>) -> Result<(), Refusal> {
    if folder.is_full() {
        folder.free_some_reserved_space();
    }
    let Some(lock) = EngineLock::acquire(&folder).map_err(cannot("lock its data folder"))? else {
        return Ok(());
    };
    if handover.is_some() && !lock.predecessor_died() {
        // `engine stop` came first.
        lock.release_unused();
        return Ok(());
    }
    logging::init(&folder);
    let opened = Engine::open(folder.clone(), &lock).and_then(|mut engine| {
        engine.take_over(&lock, handover);
        let server = server::listen(&folder, engine.handle.clone(), engine.feed.clone());
        Ok((engine, server.map_err(cannot("open its socket"))?))
    });
    let (engine, server) = match opened {
        Ok(opened) => opened,
        Err(refusal) => {
            tracing::error!(%refusal, "the engine cannot start");
            lock.release_unused();
            return Err(refusal);
        }
    };
    tracing::info!(pid = std::process::id(), predecessor = ?lock.predecessor(), "engine started");
    let exit = engine.run();
    server.close();
    tracing::info!(?exit, "engine ended");
    if matches!(exit, Ok(ExitReason::Idle)) {
        // No launch is left to use these copies, and the user may log out.
        let _ = std::fs::remove_dir_all(folder.logins());
    }
    lock.release_as(match exit? {
        ExitReason::Interrupted => EngineExit::Interrupted,
        ExitReason::Idle | ExitReason::Asked => EngineExit::Orderly,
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

fn no_thread(error: std::io::Error) -> Refusal {
    Refusal::new(Code::EngineUnavailable, format!("The engine cannot start a thread: {error}."))
        .hint("End some processes, or raise the limit that `ulimit -u` shows.")
}
