//! Gates a commit for a merge or a pull request, and waits for the result.

use std::time::Duration;

use reprise_core::{Code, Environment, Input, Piece, PieceId, Refusal, World};
use reprise_git::Repo;

use crate::handle::{Caller, Handle};

/// The piece's gate, and the commits of which a fresh clone is known to pass it.
pub struct Passes {
    pub gate: Option<String>,
    commits: Vec<String>,
}

impl Passes {
    pub fn of(world: &World, piece: &Piece) -> Self {
        let gate = world.flow_in_force(piece).gate;
        let passed = gate.iter().flat_map(|gate| piece.record().gating.passed_from_nothing(gate));
        Self { commits: passed.map(str::to_owned).collect(), gate }
    }

    /// The gate that the files of this commit or tree have yet to pass.
    pub fn gate_owed(&self, repo: &Repo, files: &str) -> Option<&str> {
        let has_passed = || self.commits.iter().any(|passed| repo.have_same_files(passed, files));
        self.gate.as_deref().filter(|_| !has_passed())
    }
}

/// The gate that stands between a piece and a merge or a push.
pub struct LastGate<'a> {
    pub handle: &'a Handle,
    pub caller: &'a Caller,
    pub environment: &'a Environment,
    pub piece: PieceId,
    pub may_skip: bool,
    /// What is gated, as the subject of a sentence.
    pub subject: &'a str,
    pub fix: &'a str,
}

impl LastGate<'_> {
    /// Returns once a fresh clone of `commit` is known to pass. True if that was skipped instead.
    pub fn pass(&self, repo: &Repo, commit: &str) -> Result<bool, Refusal> {
        let (handle, piece) = (self.handle, self.piece);
        // A check that is under way may be of this very tree.
        if !self.may_skip {
            self.wait_until_idle()?;
        }
        let passes = handle.ask(move |it| Ok(Passes::of(&it.world, it.world.piece(piece)?)))?;
        let is_owed = passes.gate_owed(repo, commit).is_some();
        if !is_owed || self.may_skip {
            return Ok(is_owed);
        }
        self.request(Some(commit))?;
        self.wait_until_idle().inspect_err(|_| drop(self.request(None)))?;
        let result = handle.ask(move |engine| {
            let piece = engine.world.piece(piece)?;
            // A task that was added meanwhile has reopened it.
            piece.check_reviewed("sent on")?;
            Ok(piece.record().gating.requested.clone())
        })?;
        match result.filter(|result| result.commit == commit).ok_or_else(stopped)?.failure {
            None => Ok(false),
            Some(reason) => {
                let message =
                    format!("{} fails the gate. Nothing was changed.\n{reason}", self.subject);
                let hint = format!("{} To go on without the gate, use `--no-gate`.", self.fix);
                Err(Refusal::new(Code::GateFailed, message).hint(hint))
            }
        }
    }

    fn request(&self, commit: Option<&str>) -> Result<(), Refusal> {
        let input = Input::Check { piece: self.piece, commit: commit.map(str::to_owned) };
        let environment = self.environment.clone();
        self.handle.ask(move |engine| engine.apply(input, Some(&environment)))
    }

    /// `setup_timeout` and `gate_timeout` bound the wait. A caller that leaves wants nothing changed.
    fn wait_until_idle(&self) -> Result<(), Refusal> {
        let (piece, caller) = (self.piece, self.caller.clone());
        self.handle.wait_until(Duration::MAX, move |world| {
            caller.has_left() || world.piece(piece).map_or(true, |it| it.record().gating.is_idle())
        });
        if self.caller.has_left() { Err(stopped()) } else { Ok(()) }
    }
}

fn stopped() -> Refusal {
    Refusal::new(Code::NotAtRest, "The gate was stopped before it had a result.")
        .hint("Nothing was changed. Try again.")
}
