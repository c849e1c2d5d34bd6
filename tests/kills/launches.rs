//! Kills the processes of a live launch, by the ids in its own folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use reprise_testkit::{is_running, try_signal};
use serde_json::Value;

use crate::round::Round;

/// Fewer than the retries, and no more than the resumes after a shutdown, so every task must land.
const MOST_KILLS_OF_A_TASK: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Agent,
    Keeper,
    Both,
    Everything,
    GateKeeper,
}

impl Target {
    pub const ALL: [Self; 5] =
        [Self::Agent, Self::Keeper, Self::Both, Self::Everything, Self::GateKeeper];

    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Keeper => "agent's keeper",
            Self::Both => "agent and its keeper",
            Self::Everything => "agent, its keeper and the engine",
            Self::GateKeeper => "gate's keeper",
        }
    }
}

#[derive(Default)]
pub struct Hunter {
    struck: BTreeSet<PathBuf>,
    kills_by_worktree: BTreeMap<String, u32>,
}

impl Hunter {
    /// What was under way, if a launch was there to be killed.
    pub fn strike(
        &mut self,
        round: &Round,
        target: Target,
        dice: &mut Rng,
    ) -> Option<&'static str> {
        let open = round.sandbox.launches().into_iter().filter(|launch| launch.exit().is_none());
        let mut folders: Vec<PathBuf> =
            open.map(|launch| launch.stdout_path().parent().unwrap().to_owned()).collect();
        folders.sort();
        dice.shuffle(&mut folders);
        folders.iter().find_map(|folder| self.kill(round, folder, target))
    }

    fn kill(&mut self, round: &Round, folder: &Path, target: Target) -> Option<&'static str> {
        let read = |name| serde_json::from_slice::<Value>(&fs::read(folder.join(name)).ok()?).ok();
        let pid =
            |name| u32::try_from(read(name)?["pid"].as_u64()?).ok().filter(|pid| is_running(*pid));
        let spec = read("launch.json")?["spec"].take();
        let (is_gate, worktree) = (spec["may_kill"] == true, spec["cwd"].to_string());
        let kills = self.kills_by_worktree.entry(worktree).or_default();
        if is_gate != (target == Target::GateKeeper) || *kills == MOST_KILLS_OF_A_TASK {
            return None;
        }
        let (keeper, child) =
            (pid("keeper.json")?, pid("command.json").or_else(|| pid("child.json"))?);
        let victims = match target {
            Target::Agent => vec![child],
            Target::Keeper | Target::GateKeeper => vec![keeper],
            Target::Both | Target::Everything => vec![keeper, child],
        };
        if !self.struck.insert(folder.to_owned()) {
            return None;
        }
        *kills += 1;
        let is_hit = try_signal(&victims, "KILL");
        if is_hit && target == Target::Everything {
            round.crash_engine();
        }
        is_hit.then_some(if is_gate { "a gate" } else { "an agent" })
    }
}
