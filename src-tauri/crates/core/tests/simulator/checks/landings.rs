//! Nothing is done unless the very commit that passed the gate has landed, or a person says so.

use reprise_core::*;

use super::{Ledger, Step, sets_going};
use crate::plans::PROTECTED;

#[derive(Clone, Default)]
pub struct Evidence {
    pub is_done: bool,
    /// A person pressed Mark Completed.
    pub by_hand: bool,
    /// An agent has been in its worktree since it last landed or started over.
    has_work: bool,
    sealed: Option<Vec<ChangedPath>>,
    approved: Vec<ChangedPath>,
    /// What a reviewer has let through since the task's own last launch.
    reviewed: Option<Vec<ChangedPath>>,
    owes_review: bool,
    rebased: Option<String>,
    /// The commit that passed the gate with its work in it.
    gated: Option<String>,
}

impl Evidence {
    pub fn take_stock(&mut self, task: &Task) {
        self.is_done = task.is_done();
        self.has_work &= !self.is_done;
    }

    fn note(&mut self, work: &Work, report: &JobReport) {
        match (work, report) {
            (Work::Prepare(next), _) => self.has_work &= !next.fresh,
            (_, JobReport::Finished(JobResult::Launch(LaunchResult::Ended { .. }))) => {
                (self.sealed, self.reviewed, self.rebased, self.gated) = (None, None, None, None)
            }
            (_, JobReport::Finished(JobResult::Seal(Sealed { changed, .. }))) => {
                self.sealed = Some(changed.clone())
            }
            (
                _,
                JobReport::Finished(JobResult::Rebase(RebaseResult::Rebased(LandOrder {
                    commit,
                    ..
                }))),
            ) => self.rebased = Some(commit.clone()),
            _ => {}
        }
    }
}

impl Ledger {
    pub(super) fn check_landings(&mut self, step: &Step) {
        if let Some((run, JobReport::Finished(JobResult::Gate(Completion::Done)))) =
            step.last_report()
        {
            for member in run.members() {
                let commit = run.gating.as_ref().and_then(|run| run.commit.clone());
                self.task(run.job.piece, member).evidence.gated = commit;
            }
        }
        let gates = step.host.runs.iter().filter(|run| run.gating.is_some());
        assert!(gates.count() <= 1, "Two runs of a gate overlap in one project.");
        if let Some((run, report)) = step.last_report()
            && let Some(id) = &run.job.task
        {
            let evidence = &mut self.task(run.job.piece, id).evidence;
            if step.told(run.job.piece, id, "review_approved")
                || step.told(run.job.piece, id, "review_degraded")
            {
                let said = if let JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
                    ending,
                    ..
                })) = report
                {
                    ending.answer.as_ref()
                } else {
                    None
                };
                assert!(
                    said.is_none_or(|it| it["outcome"] != "bounced"),
                    "A bounce was let through."
                );
                evidence.reviewed = evidence.sealed.clone();
            }
            if !run.duty.only_reads() {
                evidence.note(&run.work, report);
            }
            if let (
                JobReport::Finished(JobResult::Seal(Sealed { changed, .. })),
                Some((piece, task)),
            ) = (report, step.subject(&run.job))
            {
                let is_on = piece.flow().review.unwrap_or(piece.record().lifecycle.planned);
                let is_merge = task.merges().is_some();
                evidence.owes_review = is_on
                    && !changed.is_empty()
                    && !is_merge
                    && evidence.reviewed.as_ref() != Some(changed);
            }
            evidence.has_work |= run.is_launch() && run.spawned && !run.duty.only_reads();
            let was_wrapping_up = run.received.iter().any(|note| note.kind == NoteKind::WrapUp);
            let next = step.host.run_of(run.job.piece, id);
            let lands = next.is_some_and(|next| matches!(next.work, Work::Seal(_)));
            assert!(!(was_wrapping_up && lands), "A wrap-up is on its way to land.");
        }
        for (piece, task) in step.changed_tasks() {
            self.check_done(step, piece, task);
        }
        for run in step.new_runs() {
            let Some((piece, task)) = step.subject(&run.job) else { continue };
            let evidence = &self.task(run.job.piece, &task.spec.id).evidence;
            if run.is_in_queue() {
                let of_piece =
                    step.host.runs.iter().filter(|other| other.job.piece == run.job.piece);
                let landing = of_piece.filter(|other| other.is_in_queue()).count();
                assert!(landing == 1, "Two tasks land on one branch at once.");
            }
            match &run.work {
                Work::Land(LandOrder { commit, .. }) => {
                    let is_rebased = evidence.rebased.as_ref() == Some(commit);
                    let is_lone = run.landing.len() == 1 && task.has_commits_to_land();
                    assert!(is_rebased || !is_lone, "What lands is not what was rebased.");
                    for id in &run.landing {
                        let task = piece.task(piece.find(id).unwrap());
                        check_landing(&self.task(run.job.piece, id).evidence, commit, piece, task);
                    }
                }
                Work::Tidy(_) => {
                    assert!(
                        evidence.is_done || task.is_verdict(),
                        "An unlanded worktree is removed."
                    )
                }
                _ => {}
            }
        }
    }

    fn check_done(&mut self, step: &Step, piece: &Piece, task: &Task) {
        let (id, name) = (piece.record().id, &task.spec.id);
        let (action, evidence) = (step.action_on(id, name), &mut self.task(id, name).evidence);
        match action {
            Some(Action::Approve) => {
                evidence.approved.extend(evidence.sealed.iter().flatten().cloned())
            }
            Some(Action::Unblock) if matches!(task.status(), TaskStatus::Landing { .. }) => {}
            Some(action) if sets_going(action) => evidence.by_hand = action == Action::Complete,
            _ => {}
        }
        if evidence.is_done == task.is_done() {
            return;
        }
        evidence.is_done = task.is_done();
        if !task.is_done() {
            let is_draft = piece.record().start.is_none();
            let is_given_up = step.before.pieces[&id].record.missing.is_some()
                && matches!(task.status(), TaskStatus::Skipped { .. });
            let is_asked = action == Some(Action::Again) || is_given_up;
            return assert!(is_asked || is_draft, "A done task is undone.");
        }
        let may_be_empty = task.spec.may_be_empty.unwrap_or(task.spec.command.is_some());
        let keeps_plan =
            piece.flow().keep_plans || piece.flow().phases.iter().any(|it| *it < SprintPhase::Plan);
        let lands_nothing = task.sprint_phase() == SprintPhase::Plan && !keeps_plan;
        let is_earned = match (step.last_report(), step.input) {
            // A person wrote it as done, in a plan that this step has approved.
            _ if task.spec.done && step.before.task(id, name).is_none() => true,
            // What it landed in an earlier run stays.
            _ if step.told(id, name, "task_skipped") => task.progress.landed.is_some(),
            (Some((run, JobReport::Finished(JobResult::Land(LandResult::Landed)))), _)
                if run.job.piece == id && run.landing.contains(name) =>
            {
                true
            }
            (Some((run, report)), _) if run.is_of(id, name) => match (&run.work, report) {
                (_, JobReport::Finished(JobResult::Seal(Sealed { changed, .. })))
                    if changed.is_empty() =>
                {
                    let only_proposes = task.sprint_phase() != SprintPhase::Build;
                    evidence.by_hand || (may_be_empty && (only_proposes || !has_gate(piece, task)))
                }
                (_, JobReport::Finished(JobResult::Launch(_))) => lands_nothing,
                _ => false,
            },
            (_, Input::Observe { observation: Observation::TaskMerged { task, .. }, .. }) => {
                task == name
            }
            (_, Input::Act { .. }) if lands_nothing => {
                matches!(action, Some(Action::Complete | Action::Land))
            }
            (_, Input::Act { .. }) => action == Some(Action::Complete) && !evidence.has_work,
            _ => task.spec.done,
        };
        assert!(is_earned, "A task is done, though nothing landed and no person said so.");
        (evidence.has_work, evidence.by_hand) = (false, false);
    }
}

fn has_gate(piece: &Piece, task: &Task) -> bool {
    task.spec.gate.as_ref().or(piece.flow().gate.as_ref()).is_some_and(|gate| !gate.is_empty())
}

fn check_landing(evidence: &Evidence, commit: &String, piece: &Piece, task: &Task) {
    assert!(!evidence.is_done, "A task lands twice.");
    let is_gated = evidence.gated.as_ref() == Some(commit);
    assert!(is_gated || evidence.by_hand || !has_gate(piece, task), "Work lands ungated.");
    assert!(evidence.by_hand || !evidence.owes_review, "Work lands that no reviewer let through.");
    let is_guarded = !piece.flow().protected.is_empty();
    assert!(evidence.sealed.is_some() || !task.has_commits_to_land(), "Work lands uncommitted.");
    for change in evidence.sealed.iter().flatten() {
        let is_allowed = change.path != PROTECTED || evidence.approved.contains(change);
        assert!(is_allowed || !is_guarded, "A protected path lands unapproved.");
    }
}
