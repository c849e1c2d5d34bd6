//! Gates a commit for a merge or a pull request, and waits for the result.

use std::time::Duration;

use reprise_core::{Code, Environment, Input, PieceId, Refusal, World};

use crate::handle::Handle;

/// Returns once a fresh clone of `commit` is known to pass the piece's gate, if it has one.
pub fn require_pass(
    handle: &Handle,
    piece: PieceId,
    commit: &str,
    environment: &Environment,
) -> Result<(), Refusal> {
    // A check that is under way may be of this very tree.
    wait_until_idle(handle, piece);
    let (repo, gate, passed) = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        let gate = engine.world.flow_in_force(piece).gate;
        let passed = gate.iter().flat_map(|gate| piece.record().gating.passed_from_nothing(gate));
        let passed: Vec<_> = passed.map(str::to_owned).collect();
        Ok((engine.repo(piece)?, gate, passed))
    })?;
    if gate.is_none() || passed.iter().any(|passed| repo.have_same_files(passed, commit)) {
        return Ok(());
    }
    let (input, client) = (Input::Check { piece, commit: commit.to_owned() }, environment.clone());
    handle.ask(move |engine| engine.apply(input, Some(&client)))?;
    wait_until_idle(handle, piece);
    let result = handle.ask(move |engine| Ok(engine.world.piece(piece)?.record().gating.requested.clone()))?;
    match result.filter(|result| result.commit == commit).map(|result| result.failure) {
        Some(None) => Ok(()),
        Some(Some(reason)) => Err(Refusal::new(Code::GateFailed, reason)),
        None => Err(Refusal::new(Code::NotAtRest, "The gate was stopped before it had a result.")
            .hint("Nothing was changed. Try again.")),
    }
}

/// `setup_timeout` and `gate_timeout` bound the wait.
fn wait_until_idle(handle: &Handle, piece: PieceId) {
    let is_idle = move |world: &World| {
        world.piece(piece).map_or(true, |piece| piece.record().gating.is_idle())
    };
    handle.wait_until(Duration::MAX, is_idle);
}
