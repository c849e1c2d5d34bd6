//! A thread for each open pull request. It polls the forge, and takes the steps that the core names.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reprise_core::{
    Code, FollowStep, Following, ForgeError, ForgeErrorKind, Piece, PieceId, PullRequestInput,
    World,
};

use super::poll::Pushed;
use super::trouble;
use crate::clock::wall_clock;
use crate::handle::Handle;
use crate::review::push_responses;

/// The wall clock is read at least this often, because a wait does not count the time that the machine sleeps.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Followers {
    handle: Handle,
    shortest_pause: Duration,
    /// This changes only while the state is locked, so no piece gets two threads or none.
    pieces: Arc<Mutex<HashSet<PieceId>>>,
}

impl Followers {
    pub fn new(handle: Handle, shortest_pause: Duration) -> Self {
        Self { handle, shortest_pause, pieces: Arc::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.pieces.lock().is_empty()
    }

    pub fn start<'a>(&self, pieces: impl Iterator<Item = &'a Piece>) {
        for id in pieces.filter(|piece| piece.followed().is_some()).map(|piece| piece.record().id) {
            if self.pieces.lock().insert(id) {
                let followers = self.clone();
                // With no thread to spare, the piece's next change tries again.
                if std::thread::Builder::new().spawn(move || followers.follow(id)).is_err() {
                    self.pieces.lock().remove(&id);
                }
            }
        }
    }

    fn follow(&self, piece: PieceId) {
        let mut quiet = 0;
        while let Some(before) = self.following_or_leave(piece) {
            let limited = before.rate_limit_left(wall_clock());
            if !limited.is_zero() {
                self.handle.wait_until(limited.min(LONGEST_WAIT), |world| {
                    world.piece(piece).ok().and_then(Piece::followed) != Some(&before)
                });
                continue;
            }
            let tried = self.poll_and_act(piece);
            let Some(after) = self.following_or_leave(piece) else { break };
            quiet = if after.status == before.status && after.pushed == before.pushed {
                quiet + 1
            } else {
                0
            };
            // A step that has just failed waits out the pause, and another is taken at once.
            self.handle.wait_until(after.pause(self.shortest_pause, quiet), |world| {
                let Ok(found) = world.piece(piece) else { return true };
                let has_new_step =
                    || world.next_follow_step(found).is_some_and(|step| Some(step) != tried);
                found.followed().is_none_or(|now| {
                    now.pushed != before.pushed || (now.trouble.is_none() && has_new_step())
                })
            });
        }
        // An engine that only waited for this pull request can now end.
        self.handle.send(crate::message::Message::FollowingEnded);
    }

    fn following_or_leave(&self, piece: PieceId) -> Option<Following> {
        let read = |world: &World| {
            world.piece(piece).ok().and_then(Piece::followed).cloned().or_else(|| {
                self.pieces.lock().remove(&piece);
                None
            })
        };
        self.handle.read(|state| Ok(read(&state.world))).ok()?
    }

    /// Returns the step that it tried.
    fn poll_and_act(&self, piece: PieceId) -> Option<FollowStep> {
        let handle = &self.handle;
        let environment = handle.read(|state| Ok(state.environment(piece).clone())).ok()?;
        let pushed = Pushed::read(handle, piece, &environment).ok()?;
        let status = pushed.poll(pushed.following.as_ref()?);
        let step = handle
            .read(|state| Ok(state.world.next_follow_step(state.world.piece(piece)?)))
            .ok()?;
        let outcome = status.and_then(|status| match step {
            Some(FollowStep::Respond(response)) => {
                let material = Pushed::read(handle, piece, &environment)
                    .map_err(trouble)?
                    .gather(response, &status)?;
                pushed
                    .tell(PullRequestInput::Respond { material, by_itself: true })
                    .map_err(trouble)
            }
            Some(FollowStep::Push) => {
                push_responses(handle, piece, &environment).map_err(|refusal| match refusal.code {
                    // Someone else is pushing or has pushed, which the next poll shows.
                    Code::Conflict | Code::NotAtRest | Code::StaleView => {
                        ForgeError { kind: ForgeErrorKind::Unreachable, text: refusal.message }
                    }
                    _ => trouble(refusal),
                })
            }
            None => Ok(()),
        });
        let _ = pushed.tell(PullRequestInput::Trouble(outcome.err()));
        step
    }
}
