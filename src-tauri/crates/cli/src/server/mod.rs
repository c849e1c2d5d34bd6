//! `reprise serve`: the window's UI and requests, over HTTP. It is a client of the engine, like the
//! desktop shell, and holds no rules.

mod feed;
mod guard;
mod listener;
mod origin;
mod reply;
mod routes;
mod transfers;

use std::sync::Arc;

use reprise_core::{Code, Refusal};
use reprise_host::Browsers;

use self::feed::SharedFeed;
use self::guard::WrongCodes;
pub use self::listener::Listener;
use self::origin::Origin;
use crate::UiFiles;
use crate::connection::Connection;

struct Server {
    engine: Arc<Connection>,
    browsers: Browsers,
    origin: Origin,
    feed: SharedFeed,
    wrong_codes: WrongCodes,
    ui_files: UiFiles,
}

/// Returns only if it cannot go on.
pub fn run(listener: Listener, engine: Connection, ui_files: UiFiles) -> Refusal {
    let engine = Arc::new(engine);
    let server = Server {
        browsers: engine.folder.browsers(),
        origin: listener.origin.clone(),
        feed: SharedFeed::start(engine.clone()),
        wrong_codes: WrongCodes::default(),
        engine,
        ui_files,
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let Err(error) =
        runtime.and_then(|it| it.block_on(listener.serve(routes::all(Arc::new(server)))));
    Refusal::new(Code::Internal, format!("The server cannot go on: {error}."))
        .hint("Start it again. Pieces go on meanwhile.")
}
