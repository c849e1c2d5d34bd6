//! Makes and removes spare worktrees, which are checked out before a task needs them.
//!
//! The list of spares is kept in memory alone, so those that an earlier process left are discarded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use reprise_core::{Environment, PieceId};
use reprise_git::{Interrupt, Repo, Spares};
use reprise_host::{DataFolder, DiskSpace};

use crate::order::SandboxSettings;
use crate::update::Update;
use crate::workspace::{Workspace, lock};

const NAME_START: &str = "spare-";

/// Each piece's spare worktrees.
#[derive(Default)]
pub struct SparePools(Mutex<HashMap<PieceId, Pool>>);

#[derive(Default)]
struct Pool {
    ready: Spares,
    /// Interrupts the spare that is being made, if there is one.
    making: Interrupt,
}

impl SparePools {
    pub fn of(&self, piece: PieceId) -> Spares {
        lock(&self.0).entry(piece).or_default().ready.clone()
    }

    pub fn cancel(&self, piece: PieceId) {
        lock(&self.0).entry(piece).or_default().making.raise();
    }
}

/// Sends an update with the number of the piece's spares. The lock is held while it is sent, so
/// that an older count never arrives after a newer one.
pub fn send_count(workspace: &Workspace, piece: PieceId, update: impl FnOnce(usize) -> Update) {
    let mut pools = lock(&workspace.spares.0);
    workspace.outbox.send(update(pools.entry(piece).or_default().ready.count()));
}

pub fn make(workspace: &Arc<Workspace>, piece: PieceId, branch: String, sandbox: SandboxSettings) {
    let interrupt = Interrupt::default();
    lock(&workspace.spares.0).entry(piece).or_default().making = interrupt.clone();
    let environment = sandbox.environment.clone();
    let repo = workspace.sandboxes(Some(piece), sandbox).repo().with_interrupt(interrupt);
    in_background(workspace, piece, move |workspace| {
        let spares = workspace.spares.of(piece);
        try_to_make(&spares, &repo, &branch, &workspace.data, &environment)
    });
}

pub fn discard(workspace: &Arc<Workspace>, piece: PieceId, environment: Environment) {
    let oldest = workspace.spares.of(piece).take();
    in_background(workspace, piece, move |workspace| {
        oldest.inspect(|path| remove(path, &workspace.data, &environment));
        true
    });
}

/// Carries out an order on a thread, and says when it is done. Without a thread it counts as failed,
/// and the next engine discards any spare that is left over.
fn in_background(
    workspace: &Arc<Workspace>,
    piece: PieceId,
    work: impl FnOnce(&Workspace) -> bool + Send + 'static,
) {
    let done = move |workspace: &Workspace, succeeded| {
        send_count(workspace, piece, |ready| Update::SpareOrderDone { piece, ready, succeeded })
    };
    let own = workspace.clone();
    if thread::Builder::new().spawn(move || done(&own, work(&own))).is_err() {
        done(workspace, false);
    }
}

pub fn discard_old(data: &DataFolder, environment: Environment) {
    let entries = std::fs::read_dir(data.spares()).into_iter().flatten().flatten();
    let old: Vec<_> = entries.map(|entry| entry.path()).filter(|path| is_spare(path)).collect();
    let data = data.clone();
    let _ = thread::Builder::new()
        .spawn(move || old.iter().for_each(|path| remove(path, &data, &environment)));
}

/// Returns whether there is one more spare. None is made, or kept, if the disk is nearly full.
fn try_to_make(
    spares: &Spares,
    repo: &Repo,
    branch: &str,
    data: &DataFolder,
    environment: &Environment,
) -> bool {
    let is_short_of_room = || DiskSpace::at(data.root()).is_some_and(DiskSpace::is_low);
    if is_short_of_room() {
        return false;
    }
    let path = data.spares().join(format!("{NAME_START}{:08x}", fastrand::u32(..)));
    let made = spares.make(repo, &path, branch).unwrap_or_else(|failure| {
        tracing::info!(%failure, "no spare worktree could be made");
        false
    });
    let unwanted: Option<PathBuf> =
        if made { is_short_of_room().then(|| spares.take()).flatten() } else { Some(path) };
    unwanted.inspect(|path| remove(path, data, environment)).is_none()
}

/// Checks the name strictly, because the user may keep other things in the data folder.
fn is_spare(path: &Path) -> bool {
    let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix(NAME_START));
    number.is_some_and(|number| number.len() == 8 && u32::from_str_radix(number, 16).is_ok())
}

fn remove(path: &Path, data: &DataFolder, environment: &Environment) {
    let keep_in = data.worktrees().join("spares");
    if let Err(failure) = Repo::at(path, environment.clone()).discard_spare(&keep_in) {
        tracing::warn!(%failure, path = %path.display(), "a spare worktree could not be removed");
    }
}
