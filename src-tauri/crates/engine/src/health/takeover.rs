//! Adds an event to each working piece when a new engine takes over.

use std::collections::BTreeMap;

use reprise_core::{Effect, Event, Input, Observation};
use reprise_host::{Build, EngineExit, EngineLock, Liveness};

use crate::state::State;

pub fn takeover_remarks(state: &State, lock: &EngineLock, build: &Build) -> Vec<Input> {
    let is_upgrade = lock.predecessor_build().is_some_and(|last| build.is_newer_than(last));
    let opening = match lock.predecessor() {
        EngineExit::Died if is_upgrade => "The last engine died. A newer engine has taken over.",
        EngineExit::Died => "The last engine died, and a new one has taken over.",
        _ if is_upgrade => "A newer engine has taken over.",
        EngineExit::Interrupted => {
            "The last engine was interrupted by a signal, and a new one has taken over."
        }
        EngineExit::Orderly => "The last engine was stopped, and a new one has taken over.",
    };
    let at_work = state.world.pieces().filter(|piece| !piece.is_at_rest());
    let mut adopted: BTreeMap<_, usize> = at_work.map(|piece| (piece.record().id, 0)).collect();
    for effect in state.world.pending_effects() {
        if let Effect::Run(job) = effect {
            let launches = state.launch(&job);
            let alive = launches.iter().filter(|launch| {
                matches!(launch.liveness(), Liveness::Alive { .. } | Liveness::InPod)
            });
            *adopted.entry(job.piece).or_default() += alive.count();
        }
    }
    let remark = |(piece, count)| {
        let text = match count {
            0 => format!("{opening} No launch was alive."),
            1 => format!("{opening} It adopts 1 live launch."),
            _ => format!("{opening} It adopts {count} live launches."),
        };
        Input::Observe { piece, observation: Observation::Remark(Event::EngineTookOver(text)) }
    };
    adopted.into_iter().map(remark).collect()
}
