//! Telling each piece that is at work that another engine attends to it now.

use std::collections::BTreeMap;

use reprise_core::{Effect, Input, Observation};
use reprise_host::{Build, Departure, EngineLock, Life};

use crate::engine::Engine;

impl Engine {
    pub fn announce_takeover(&mut self, lock: &EngineLock, build: &Build) {
        let is_upgrade = lock.predecessor_build().is_some_and(|last| build.is_newer_than(last));
        let opening = match lock.predecessor() {
            Departure::Died if is_upgrade => "The last engine died. A newer engine has taken over.",
            Departure::Died => "The last engine died, and a new one has taken over.",
            _ if is_upgrade => "A newer engine has taken over.",
            Departure::Interrupted => {
                "The last engine was interrupted by a signal, and a new one has taken over."
            }
            Departure::Orderly => "The last engine was stopped, and a new one has taken over.",
        };
        let at_work = self.world.pieces().filter(|piece| !piece.is_at_rest());
        let mut adopted: BTreeMap<_, usize> = at_work.map(|piece| (piece.record().id, 0)).collect();
        for effect in self.world.pending_effects() {
            if let Effect::Run(job) = effect {
                let launches = self.launches(&job);
                let alive =
                    launches.iter().filter(|launch| matches!(launch.life(), Life::Alive { .. }));
                *adopted.entry(job.piece).or_default() += alive.count();
            }
        }
        for (piece, count) in adopted {
            let text = match count {
                0 => format!("{opening} No launch was alive."),
                1 => format!("{opening} It adopts 1 live launch."),
                _ => format!("{opening} It adopts {count} live launches."),
            };
            let observation = Observation::Remark { kind: "engine_took_over", text };
            // On a full disk the work still goes on.
            let _ = self.apply(Input::Observe { piece, observation }, None);
        }
    }
}
