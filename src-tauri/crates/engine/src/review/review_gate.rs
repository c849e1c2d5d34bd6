//! Gates a commit for a merge or a pull request, and waits for the result.

use std::time::Duration;

use reprise_core::{Code, Environment, Input, Piece, PieceId, Refusal, World};
use reprise_git::Repo;

use crate::handle::{Caller, Handle};

/// The piece's gate, and the commits that are known to pass it in a fresh clone.
pub struct GatePasses {
    pub gate: Option<String>,
    commits: Vec<String>,
}

impl GatePasses {
    pub fn of(world: &World, piece: &Piece) -> Self {
        let gate = world.flow_in_force(piece).gate;
        let passed = gate.iter().flat_map(|gate| piece.record().gating.passed_from_nothing(gate));
        Self { commits: passed.map(str::to_owned).collect(), gate }
    }

    /// Returns the gate, unless the files of this commit or tree have passed it already.
    pub fn gate_to_run(&self, repo: &Repo, files: &str) -> Option<&str> {
        let has_passed = || self.commits.iter().any(|passed| repo.have_same_files(passed, files));
        self.gate.as_deref().filter(|_| !has_passed())
    }
}

/// The run of the gate that must pass before a piece is merged or pushed.
pub struct ReviewGate<'a> {
    pub handle: &'a Handle,
    pub caller: &'a Caller,
    pub environment: &'a Environment,
    pub piece: PieceId,
    pub may_skip: bool,
    /// What is gated, as the subject of a sentence.
    pub subject: &'a str,
    /// What the hint tells the user to do if the gate fails.
    pub fix: &'a str,
}

impl ReviewGate<'_> {
    /// Waits until `commit` is known to pass in a fresh clone. Returns true if the gate was owed
    /// and the user skipped it.
    pub fn pass(&self, repo: &Repo, commit: &str) -> Result<bool, Refusal> {
        let (handle, piece) = (self.handle, self.piece);
        // A run that is under way may be gating the same files, which would make another needless.
        if !self.may_skip {
            self.wait_until_idle()?;
        }
        let passes = handle.read(|it| Ok(GatePasses::of(&it.world, it.world.piece(piece)?)))?;
        let is_due = passes.gate_to_run(repo, commit).is_some();
        if !is_due || self.may_skip {
            return Ok(is_due);
        }
        self.request(Some(commit))?;
        self.wait_until_idle().inspect_err(|_| drop(self.request(None)))?;
        let result = handle.read(|state| {
            let piece = state.world.piece(piece)?;
            // A task that was added during the wait has taken the piece out of Review.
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
        self.handle.apply_from(self.environment, self.piece, input)
    }

    /// The wait needs no limit of its own, because `setup_timeout` and `gate_timeout` bound it. It
    /// fails if the client disconnects, because that client no longer wants the merge or the push.
    fn wait_until_idle(&self) -> Result<(), Refusal> {
        let Self { piece, caller, .. } = *self;
        self.handle.wait_until(Duration::MAX, |world| {
            caller.has_left() || world.piece(piece).map_or(true, |it| it.record().gating.is_idle())
        });
        if caller.has_left() { Err(stopped()) } else { Ok(()) }
    }
}

fn stopped() -> Refusal {
    Refusal::new(Code::NotAtRest, "The gate was stopped before it had a result.")
        .hint("Nothing was changed. Try again.")
}
