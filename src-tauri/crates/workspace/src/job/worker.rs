//! What each kind of job does in a workspace.

use reprise_core::Opened;
use reprise_core::*;
use reprise_git::{GateCheckout, Repo, Worktree};

use super::agent::TaskLaunch;
use super::check::Check;
use super::last_seen::Seen;
use super::prepare::WorktreeSetup;
use super::runner::Runner;
use super::{diagnosis, gate, handoff, internal_fault, task};
use crate::order::{Briefing, GateFacts, TaskFacts};

pub struct JobWorker<'a> {
    pub runner: Runner<'a>,
    pub repo: &'a Repo,
    pub owner: Owner<'a>,
    pub seen: Option<Seen>,
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Task(&'a TaskFacts, &'a Worktree),
    Gate(&'a GateFacts, &'a GateCheckout),
}

impl<'a> JobWorker<'a> {
    /// An order comes from another process, so it may lack the facts that its work needs.
    fn malformed(&self) -> Failure {
        tracing::error!(job = ?self.runner.order.reference, "an order does not suit its work");
        internal_fault()
    }

    fn task(&self) -> Result<(&'a TaskFacts, &'a Worktree), Failure> {
        let Owner::Task(task, worktree) = self.owner else { return Err(self.malformed()) };
        Ok((task, worktree))
    }

    /// For a job during which no launch is alive. It first takes in the commits that a launch has
    /// left in a private git folder.
    fn collected_task(&self) -> Result<(&'a TaskFacts, &'a Worktree), Failure> {
        let (task, worktree) = self.task()?;
        if self.runner.launch.label().is_none() {
            worktree.collect_git()?;
        }
        Ok((task, worktree))
    }

    fn gate_run(&self) -> Result<(&'a GateFacts, &'a Run, &'a GateCheckout), Failure> {
        match self.owner {
            Owner::Gate(gate @ GateFacts { run: Some(run), .. }, checkout) => {
                Ok((gate, run, checkout))
            }
            _ => Err(self.malformed()),
        }
    }

    fn snapshot_name(&self, task: &TaskFacts) -> String {
        self.runner.places.snapshot(&task.name, self.runner.order.job.id)
    }

    /// A sandbox's own folder is of no use once its worktree is gone.
    fn delete_orphaned_folder(&self) {
        if !self.runner.folder.exists() {
            self.runner.sandboxes.delete_own_folder(&self.runner.folder);
        }
    }
}

impl Worker for JobWorker<'_> {
    fn prepare(&mut self, next: Next) -> Result<Completion, Failure> {
        let ((task, worktree), runner) = (self.collected_task()?, &self.runner);
        // The verdict only reads, so it needs no `setup`.
        let setup = Check::setup(&runner.order.flow).filter(|_| !task.is_verdict);
        WorktreeSetup { runner, worktree, setup, snapshot: &self.snapshot_name(task) }
            .for_launch(&next)
    }

    fn merge(&mut self, order: MergeOrder) -> Result<Merged, Failure> {
        let (task, worktree) = self.collected_task()?;
        Ok(Merged {
            conflicts: worktree
                .merge_from_base(&order.commit, &reprise_agents::as_subject(task.spec.title()))?,
        })
    }

    fn launch(&mut self, order: LaunchOrder) -> Result<LaunchResult, Failure> {
        let (task, worktree) = self.task()?;
        let Briefing::Launch(briefing) = &task.briefing else { return Err(self.malformed()) };
        let snapshot = self.snapshot_name(task);
        TaskLaunch { task, briefing, order: &order, repo: self.repo, worktree }
            .run(&mut self.runner, &snapshot)
    }

    fn hand_off(&mut self, order: HandoffOrder) -> Result<HandedOff, Failure> {
        let (task, worktree) = self.task()?;
        let Briefing::Handoff(attempt) = &task.briefing else { return Err(self.malformed()) };
        handoff::run(&self.runner, worktree, &order, attempt.as_deref())
    }

    fn seal(&mut self, _: SealOrder) -> Result<Sealed, Failure> {
        let (task, worktree) = self.collected_task()?;
        task::seal(&self.runner, worktree, task, self.seen.take())
    }

    fn rebase(&mut self) -> Result<RebaseResult, Failure> {
        task::rebase(self.task()?.1, self.seen.take())
    }

    /// The engine moves the branch itself, because that is in the user's repository.
    fn land(&mut self, _: LandOrder) -> Result<LandResult, Failure> {
        Err(self.malformed())
    }

    fn open(&mut self, _: String) -> Result<Opened, Failure> {
        Err(self.malformed())
    }

    fn tidy(&mut self, landed_as: Option<Stacked>) -> Result<(), Failure> {
        let result = task::tidy(&self.runner, self.task()?.1, landed_as.as_ref());
        self.delete_orphaned_folder();
        result
    }

    fn clean(&mut self) -> Result<Cleaned, Failure> {
        let (task, worktree) = self.collected_task()?;
        worktree.discard_if_emptied(&self.snapshot_name(task))?;
        let taken = worktree.clean(&self.snapshot_name(task));
        self.delete_orphaned_folder();
        // If the task has had work, even an empty snapshot counts. It replaces the older one,
        // which the worktree would otherwise be rebuilt from.
        let taken = taken?.filter(|taken| task.has_work || taken.commits + taken.edits > 0);
        Ok(Cleaned { snapshot: taken.map(|taken| taken.reference) })
    }

    fn recover(&mut self) -> Result<Completion, Failure> {
        let ((task, worktree), runner) = (self.collected_task()?, &self.runner);
        let setup = Check::setup(&runner.order.flow);
        WorktreeSetup { runner, worktree, setup, snapshot: &self.snapshot_name(task) }.recover()
    }

    fn diagnose(&mut self) -> Result<Diagnosed, Failure> {
        let (task, _) = self.task()?;
        let Briefing::Diagnosis(briefing) = &task.briefing else { return Err(self.malformed()) };
        let result = diagnosis::run(&mut self.runner, &task.spec, briefing);
        self.delete_orphaned_folder();
        result
    }

    fn check_out(&mut self) -> Result<CheckedOut, Failure> {
        let (gate, run, checkout) = self.gate_run()?;
        gate::check_out(&self.runner, self.repo, checkout, run, &gate.stack)
    }

    fn set_up(&mut self) -> Result<Completion, Failure> {
        let (_, run, checkout) = self.gate_run()?;
        gate::set_up(&self.runner, checkout, run)
    }

    fn gate(&mut self) -> Result<Completion, Failure> {
        let command = self.gate_run()?.1.gate.as_deref().ok_or_else(|| self.malformed())?;
        Check::gate(command, &self.runner.order.flow).run(&self.runner)
    }

    fn remove_checkout(&mut self) -> Result<(), Failure> {
        let Owner::Gate(_, checkout) = self.owner else { return Err(self.malformed()) };
        gate::remove(&self.runner, checkout)
    }
}
