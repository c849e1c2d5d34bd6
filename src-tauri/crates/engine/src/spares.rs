//! Keeps as many spare worktrees as the core asks for. None of this is stored: what an earlier
//! engine left is discarded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread;

use reprise_core::{Environment, PieceId, World};
use reprise_git::{Interrupt, Repo, Spares};
use reprise_host::{DataFolder, Room};

use crate::engine::Engine;

const NAME_START: &str = "spare-";

#[derive(Default)]
pub struct Shelves(HashMap<PieceId, Shelf>);

#[derive(Default)]
struct Shelf {
    spares: Spares,
    /// Set while one is being made or removed.
    chore: Option<Interrupt>,
    /// The last try failed, and there is no other until the piece has been at rest.
    is_closed: bool,
}

impl Shelves {
    pub fn of(&self, piece: PieceId) -> Option<Spares> {
        self.0.get(&piece).map(|shelf| shelf.spares.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn count(&self) -> usize {
        self.0.values().map(|shelf| shelf.spares.count() + usize::from(shelf.chore.is_some())).sum()
    }
}

impl Engine {
    pub fn discard_earlier_spares(&self, environment: &Environment) {
        let entries = std::fs::read_dir(self.folder.spares()).into_iter().flatten().flatten();
        let left: Vec<_> =
            entries.map(|entry| entry.path()).filter(|path| is_spare(path)).collect();
        let (folder, environment) = (self.folder.clone(), environment.clone());
        thread::spawn(move || left.iter().for_each(|path| discard(path, &folder, &environment)));
    }

    pub fn tend_spares(&mut self) {
        for piece in self.world.pieces().filter(|piece| *piece.spare_worktrees().start() > 0) {
            self.shelves.0.entry(piece.record().id).or_default();
        }
        for id in Vec::from_iter(self.shelves.0.keys().copied()) {
            self.tend_shelf(id);
        }
    }

    fn tend_shelf(&mut self, id: PieceId) {
        let (piece, shelf) = (self.world.piece(id).ok(), &self.shelves.0[&id]);
        // A task that is starting may be about to take one.
        if piece.is_some_and(|piece| piece.is_starting_task()) {
            return;
        }
        let (fewest, most) = piece.map_or((0, 0), |piece| piece.spare_worktrees().into_inner());
        let (spares, folder) = (shelf.spares.clone(), self.folder.clone());
        if let Some(chore) = &shelf.chore {
            if most == 0 {
                chore.raise();
            }
        } else if let Some(path) = (spares.count() > most).then(|| spares.take()).flatten() {
            let environment = self.environment(id).clone();
            self.start_chore(id, move |_| {
                discard(&path, &folder, &environment);
                true
            });
        } else if most == 0 {
            self.shelves.0.remove(&id);
        } else if spares.count() < fewest
            && !shelf.is_closed
            && self.shelves.count() < World::MOST_SPARE_WORKTREES
            && let Some(piece) = piece
            && let Ok(repo) = self.repo(piece)
        {
            let (branch, environment) =
                (piece.record().branch.clone(), self.environment(id).clone());
            self.start_chore(id, move |interrupt| {
                make(&spares, &repo.with_interrupt(interrupt), &branch, &folder, &environment)
            });
        }
    }

    /// The chore returns whether it went well.
    fn start_chore(&mut self, id: PieceId, chore: impl FnOnce(Interrupt) -> bool + Send + 'static) {
        let (interrupt, handle) = (Interrupt::default(), self.handle.clone());
        self.shelves.0.entry(id).or_default().chore = Some(interrupt.clone());
        thread::spawn(move || {
            let went_well = chore(interrupt);
            handle.tell(move |engine| {
                let shelf = engine.shelves.0.entry(id).or_default();
                (shelf.chore, shelf.is_closed) = (None, !went_well);
            });
        });
    }
}

fn make(
    spares: &Spares,
    repo: &Repo,
    branch: &str,
    folder: &DataFolder,
    environment: &Environment,
) -> bool {
    let is_short_of_room = || Room::at(folder.root()).is_some_and(Room::is_low);
    if is_short_of_room() {
        return false;
    }
    let path = folder.spares().join(format!("{NAME_START}{:08x}", fastrand::u32(..)));
    let made = spares.make(repo, &path, branch).unwrap_or_else(|failure| {
        tracing::info!(%failure, "no spare worktree could be made");
        false
    });
    let unwanted: Option<PathBuf> =
        if made { is_short_of_room().then(|| spares.take()).flatten() } else { Some(path) };
    unwanted.inspect(|path| discard(path, folder, environment)).is_none()
}

/// The data folder may be one that holds other things too.
fn is_spare(path: &Path) -> bool {
    let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix(NAME_START));
    number.is_some_and(|number| number.len() == 8 && u32::from_str_radix(number, 16).is_ok())
}

fn discard(path: &Path, folder: &DataFolder, environment: &Environment) {
    let keep_in = folder.worktrees().join("spares");
    if let Err(failure) = Repo::at(path, environment.clone()).discard_spare(&keep_in) {
        tracing::warn!(%failure, path = %path.display(), "a spare worktree could not be removed");
    }
}
