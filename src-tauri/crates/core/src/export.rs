//! Turns a piece back into a spec, and lists the agents that it uses.

use std::collections::BTreeSet;

use crate::flow::{Agent, Flow};
use crate::spec::{PieceSpec, TaskSpec};
use crate::{Piece, SprintPhase, Task};

impl Piece {
    /// The spec with every listed task, and then the proposed ones.
    pub fn spec(&self) -> PieceSpec {
        let proposed = self.proposed().map(|proposed| proposed.task.clone());
        self.spec_with(self.tasks().iter().map(|task| (*task.spec).clone()).chain(proposed))
    }

    /// The spec with only the build tasks, since a piece file can hold no others.
    pub fn exported(&self) -> PieceSpec {
        let proposed = self.proposed().filter(|proposed| proposed.phase == SprintPhase::Build);
        let made =
            self.tasks().iter().filter(|task| task.builds()).map(|task| (*task.spec).clone());
        self.spec_with(made.chain(proposed.map(|proposed| proposed.task.clone())))
    }

    /// The spec without the tasks that agents or Review added. A planned piece has only its goal.
    pub(crate) fn authored(&self) -> PieceSpec {
        let is_authored =
            |task: &&Task| !task.progress.origin.generated && !self.record.lifecycle.planned;
        self.spec_with(self.tasks().iter().filter(is_authored).map(|task| (*task.spec).clone()))
    }

    /// A need of a task that is left out is dropped.
    fn spec_with(&self, tasks: impl Iterator<Item = TaskSpec>) -> PieceSpec {
        let mut tasks: Vec<_> = tasks.collect();
        let ids: BTreeSet<_> = tasks.iter().map(|task| task.id.clone()).collect();
        tasks.iter_mut().for_each(|task| task.needs.retain(|need| ids.contains(need)));
        PieceSpec {
            name: self.record.name.clone(),
            goal: self.definition().goal.clone(),
            base: self.definition().base.clone(),
            flow: self.settings().overrides.clone(),
            tasks,
            spec_file: self.definition().spec_file.clone(),
            closes: self.definition().closes.clone(),
        }
    }

    /// The agents that its tasks and their reviewers use, are to use, or may fall back on.
    pub fn agents(&self, flow: &Flow) -> BTreeSet<Agent> {
        let mut agents: BTreeSet<_> = self
            .all_tasks()
            .filter(|it| !it.spec.done)
            .flat_map(|it| [it.agent(flow), it.doer(flow)])
            .flatten()
            .collect();
        for phase in self.phases(flow) {
            if self.record.lifecycle.planned || phase != SprintPhase::Build {
                agents.insert(flow.resolve_agent(&[flow.roles.worker(phase)]).0);
            }
            if self.reviews_tasks(flow) {
                agents.insert(flow.resolve_agent(&flow.roles.reviewer(phase)).0);
            }
        }
        if flow.verdict.unwrap_or(agents.iter().any(|agent| *agent != Agent::SCRIPTED)) {
            agents.insert(flow.resolve_agent(&flow.roles.verdict()).0);
        }
        if agents.iter().any(|agent| *agent != Agent::SCRIPTED) {
            let diverted = self.record.diversion.iter().map(|it| &it.to);
            agents.extend(flow.fallback.iter().chain(diverted).map(|choice| choice.agent));
        }
        agents
    }
}
