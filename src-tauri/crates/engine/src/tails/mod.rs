//! Follows live launches, each on a thread of its own. The core hears only what affects a decision.

mod bells;
mod pulses;
mod tail;

use std::io;
use std::time::Duration;

use reprise_core::flow::Agent;
use reprise_core::{Exit, JobRef, LiveSigns};
use reprise_git::Worktree;
use reprise_host::Launch;

use self::bells::Bells;
use self::tail::Tail;
use crate::handle::Handle;

/// What it takes to judge a live agent.
pub struct Watched {
    pub agent: Agent,
    pub worktree: Worktree,
    pub expects_changes: bool,
    /// What it spends may stop it.
    pub is_capped: bool,
    pub allows_overage: bool,
    pub stall_after: Duration,
}

/// What a launch runs.
pub enum Subject {
    Agent(Box<Watched>),
    /// Its silence is flagged, and no more.
    Command {
        stall_after: Duration,
    },
    /// `setup` or the gate, which has a timeout instead.
    Check,
}

#[derive(Clone)]
pub struct Tails {
    handle: Handle,
    bells: Bells,
}

impl Tails {
    pub fn start(handle: Handle) -> Self {
        Self { handle, bells: Bells::new() }
    }

    /// Returns once the launch has ended and the core has its last signs. `known` is what the core
    /// has of them already, from an earlier engine.
    pub fn follow(
        &self,
        job: &JobRef,
        launch: &Launch,
        subject: Subject,
        known: LiveSigns,
    ) -> io::Result<Exit> {
        let (bell, rings) = self.bells.hang(launch.folder());
        let tail = Tail::new(&self.handle, job, launch, subject, known);
        std::thread::scope(|scope| {
            let follower = scope.spawn(|| tail.run(rings));
            let exit = launch.wait();
            drop(bell);
            if follower.join().is_err() {
                tracing::error!(?job, "a launch was not followed to its end");
            }
            exit
        })
    }
}
