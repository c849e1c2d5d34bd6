//! The level and the sentence of each event. Nothing reads these back, so they can be reworded freely.

use super::{Addition, Approver, Event, GateSubject, Interruption, SkipReason, StopCause};
use crate::transcript::Level::{self, Error, Info, Success, Warning};
use crate::{Comment, Failure, Pause, Piece, Remedy, Task, Trigger, VerdictOutcome, counted};

const TASKS_NAMED: usize = 16;

/// `piece` is the piece at the moment of the event.
#[rustfmt::skip]
pub(super) fn of(event: &Event, piece: &Piece, task: Option<&Task>) -> (Level, String) {
    use Event::*;
    macro_rules! say {
        ($level:expr, $($words:tt)+) => { ($level, format!($($words)+).trim_end().to_owned()) };
    }
    let (branch, flow) = (&piece.record.branch, piece.flow());
    let describe = |failure: &Failure| task.map_or(failure.to_string(), |task| task.describe(failure));
    let checkpoint = |trigger: Trigger| format!("{}. {}", trigger.title(), piece.checkpoint_reason(trigger));
    match event {
        PieceStarted => {
            let work = match piece.tasks().len() { 0 => "a goal".to_owned(), count => counted(count, "task") };
            let base = piece.record.start.as_ref().map_or("", |start| &start.base_name);
            say!(Info, "Started with {work}, on {branch} from {base}.")
        }
        PieceQueued { at, today, after } => {
            let at = at.map(|at| match at.date() {
                day if day == *today => format!("at {}", at.strftime("%H:%M")),
                day if today.tomorrow().is_ok_and(|it| it == day) => format!("tomorrow at {}", at.strftime("%H:%M")),
                _ => format!("on {}", at.strftime("%Y-%m-%d at %H:%M")),
            });
            let after = after.as_ref().map(|name| format!("once `{name}` has every task done"));
            say!(Info, "Queued. It starts {}.", Vec::from_iter(at.into_iter().chain(after)).join(", and only "))
        }
        PieceDiverted(to) => say!(Info, "You chose {} for all that waits, until the hold lifts.", to.label()),
        BaseChanged { to } => say!(Info, "The piece that it builds on was merged, so its base is now {to}."),
        PieceRunning => say!(Info, "Running."),
        PieceDraining => say!(Info, "Draining: running tasks finish and land, and then it pauses."),
        PiecePaused => match piece.record.pause.as_ref().unwrap_or(&Pause::Operator) {
            pause @ (Pause::Operator | Pause::Drain) => (Info, pause.reason()),
            pause => (Error, pause.reason()),
        },
        PieceHalted if piece.index.needs_you == 0 => say!(Warning, "Halted: what is left cannot start."),
        PieceHalted => say!(Warning, "Halted, with {} for you to settle.", counted(piece.tasks_needing_you(), "task")),
        PieceReview => say!(if piece.has_succeeded() { Success } else { Warning }, "Ready for review: {}", piece.outcome()),
        PieceDone => say!(Success, "Done."),
        PieceAdvanced => say!(Info, "Continued to review by you."),
        PieceAmended { new_tasks } => say!(Info, "Its file was applied again, with {}.", counted(*new_tasks, "new task")),
        PieceReset { earlier_branch } => say!(Info, "Reset to a draft. Its earlier work stays on {earlier_branch}."),
        PieceMerged { into } => say!(Success, "Merged into {into} by you."),
        PieceSent { remote, url, by_itself } => say!(Success, "Pushed to {remote} by {}. {}", if *by_itself { "`follow_pr`" } else { "you" }, url.as_deref().unwrap_or_default()),
        PullRequestFailed { problem } => say!(Warning, "The branch is pushed, but its pull request needs you. {problem}"),
        PullRequestMerged { into } => say!(Success, "Its pull request was merged into {into}."),
        PullRequestClosed => say!(Warning, "Its pull request was closed without a merge."),
        ChecksFailed { names: failed } => say!(Warning, "Its pull request fails {}.", names(failed)),
        ChecksPassed => say!(Success, "Its pull request passes its checks."),
        FollowingInterrupted(error) => say!(Warning, "Its pull request cannot be followed for now. {}", error.text),
        FollowingResumed => say!(Info, "Its pull request is followed again."),
        PieceClosed => say!(Success, "Closed by you. Its branch stays."),
        // The values stay out, since a command may hold a secret.
        SettingsChanged { keys } => say!(Info, "Settings changed: {}.", keys.join(", ")),
        AccountChanged(account) => say!(Warning, "Another account pays from now on: {account}."),
        CapUncounted(agent) => say!(Warning, "{} reports no cost, so a cap in dollars does not count it. Set `task_budget_tokens`.", agent.label()),

        SprintOpened(phase) => say!(Info, "The {} sprint begins.", phase.name()),
        SprintCompleted(phase) => say!(Success, "The {} sprint is completed.", phase.name()),
        CheckpointReached(trigger) => (Warning, checkpoint(*trigger)),
        CheckpointPassed { trigger, by } => say!(Info, "{}: passed by {}.", trigger.title(), by.name()),
        BreakerTripped => (Error, checkpoint(Trigger::CircuitBreaker)),
        TasksProposed { count } => say!(Info, "Proposed {}.", counted(*count, "task")),
        PlanEdited => say!(Info, "You edited the plan."),
        PlanApproved { tasks, by } => say!(Success, "The plan of {} was approved by {}.", counted(*tasks, "task"), by.name()),
        PlanSuperseded => say!(Info, "You asked for another plan."),

        TaskAdded { id, purpose: Addition::Written } => say!(Info, "You added the task `{id}`."),
        TaskAdded { id, purpose: Addition::Requested { title } } => say!(Info, "You added the task `{id}`: {title}"),
        TaskAdded { id, purpose: Addition::Followed { title } } => say!(Info, "`follow_pr` added the task `{id}`: {title}"),
        TaskAdded { id, purpose: Addition::Repair } => say!(Warning, "The task `{id}` is added, to make a fresh clone pass."),
        TaskEdited { id } => say!(Info, "You edited the task `{id}`."),
        TaskRemoved { id } => say!(Info, "You removed the task `{id}`."),
        TaskStarted { attempt } => say!(Info, "Attempt {attempt} started."),
        TaskResumed { attempt } => say!(Info, "Attempt {attempt} resumed."),
        TaskSilent(span) => say!(Warning, "No output for {}.", span.in_words()),
        TaskInterrupted(Interruption::Pause) => say!(Warning, "Interrupted, not failed. It goes on when the piece is resumed."),
        TaskInterrupted(Interruption::SpendingCap) => say!(Warning, "Interrupted at a spending cap, not failed."),
        TaskInterrupted(Interruption::FullDisk) => say!(Warning, "Interrupted by the full disk. It goes on when the piece is resumed."),
        TaskInterrupted(Interruption::Shortage) => say!(Warning, "The machine ran out of processes or open files. It goes on in its turn, and has not failed."),
        TaskFailed(failure) | TaskBlocked(failure) => (Error, describe(failure)),
        TaskRecovering { failure, remedy: remedy @ Remedy::ResolveAgain, .. } => {
            say!(Warning, "{}\n{}. A new landing caused this, so no repair round is spent.", describe(failure), remedy.label())
        }
        TaskRecovering { failure, remedy, count } => {
            let of = remedy.limit(flow).map_or(String::new(), |limit| format!(", {count} of {limit}"));
            say!(Warning, "{}\n{}{of}. No retry is spent.", describe(failure), remedy.label())
        }
        TaskWaiting(failure) => say!(Warning, "{failure}\nIt waits for the provider. Nothing is spent."),
        TaskAwaitingGreen => say!(Warning, "{} fails the gate even without this task. It waits for a repair, and spends nothing.", piece.red_tip_name()),
        TaskReleased => say!(Info, "The piece's branch no longer fails the gate, so its work is gated again."),
        TaskUnchanged { why } => say!(Info, "It reports that no change is needed: {why}"),
        TaskLanding => say!(Info, "Its work goes to the gate."),
        TaskDone { commit, by_hand } => {
            let how = if *by_hand { "Accepted by hand, without the gate." } else { "" };
            match commit {
                Some(commit) => say!(Success, "Landed on {branch} as {commit:.8}. {how}"),
                None => say!(Success, "Done, with nothing to land. {how}"),
            }
        }
        TaskSkipped(SkipReason::Person) => say!(Warning, "Skipped by you."),
        TaskSkipped(SkipReason::UnmetNeed) => say!(Warning, "Skipped, since a task that it needs is not done."),
        TaskSkipped(SkipReason::RunAgain) => say!(Warning, "This run of it is skipped. What it landed earlier stays, so it is done."),
        TaskRevived => say!(Info, "No longer skipped."),
        RetryScheduled { number, delay } => say!(Warning, "Retry {number} of {} in {}.", flow.max_retries, delay.in_words()),
        JobRepeated { in_gate } => say!(Warning, "Its {} was cut short, and runs again.", if *in_gate { "setup or gate" } else { "setup" }),
        ConversationLost => say!(Warning, "The CLI no longer knows this conversation. A new one starts in the same worktree."),
        LoopWarning { seen } => say!(Warning, "It may be going in circles. {seen}"),
        WrapUpStarted { seen } => say!(Warning, "Asked to wrap up. {seen}"),
        ChangesLeftOut => say!(Warning, "{}", super::NOT_ITS_WORK),
        Decision { text } => say!(Info, "Decided: {text}"),
        Anomaly { kind, key, text } => say!(Info, "Anomaly ({kind}, {key}): {text}"),

        TaskContinued => say!(Info, "Continued by you."),
        TaskRetried { fresh: false } => say!(Info, "Retried by you."),
        TaskRetried { fresh: true } => say!(Info, "Retried by you, from the piece's tip."),
        TaskReset => say!(Info, "The failure is cleared. Nothing was launched."),
        TaskAccepted => say!(Info, "Marked completed by you."),
        TaskHandedBack => say!(Info, "Handed back by you, to land through the gate."),
        TaskAgain => say!(Info, "To run again, at your request."),
        TaskAcknowledged => say!(Info, "You have seen its block, and cannot resolve it yet."),
        TaskApproved { suspect_files: true } => say!(Info, "You approved its suspect files."),
        TaskApproved { suspect_files: false } => say!(Info, "You approved its changes to protected paths."),
        TaskUnblocked => say!(Info, "Unblocked by you."),
        TaskStopping => say!(Info, "Asked to stop."),
        TaskStopped(StopCause::Person) => say!(Warning, "Stopped by you."),
        TaskStopped(StopCause::WrapUp { shortfall }) => say!(Warning, "Wrapped up at your request. {}", shortfall.as_deref().unwrap_or_default()),
        TaskStopped(StopCause::RestoredBackup) => say!(Warning, "It was under way after the backup was made. Its worktree is kept."),
        TaskForceQuit => say!(Warning, "Force quit by you."),
        StopIgnored => say!(Error, "It ignores the request to stop. Force Quit ends it."),
        AgentChosen(agent) => say!(Info, "You chose {}.", agent.label()),
        StandInStarted(stand_in) => say!(Info, "{} No retry is spent.", stand_in.sentence()),
        OtherPermissions(text) => (Warning, text.clone()),
        ModelChosen { model, was_advised: false } => say!(Info, "You chose the model {model}."),
        ModelChosen { model, was_advised: true } => say!(Info, "You chose the recommended model {model}."),
        NudgeSent => say!(Info, "You sent a nudge."),
        NudgeReceived => say!(Info, "Your nudge has reached the agent."),
        NudgeLate => say!(Info, "A nudge came as it finished, so it goes on to read it."),
        TaskRecovered => say!(Success, "Its worktree is sound."),
        TaskDiagnosed(advice) => say!(Info, "Diagnosis: {} is recommended. {}", advice.action.label(), advice.explanation),
        TaskMishap { error } => say!(Warning, "{error}"),
        WorktreeKept(failure) => say!(Info, "Its worktree is kept. {}", failure.reason()),
        WorktreeCleaned { snapshot: None } => say!(Info, "Its worktree was removed."),
        WorktreeCleaned { snapshot: Some(snapshot) } => say!(Info, "Its worktree was removed. What it held is in {snapshot}."),

        ReviewStarted => say!(Info, "Its reviewer has started."),
        ReviewResumed => say!(Info, "Its reviewer goes on."),
        ReviewApproved { summary, findings } => say!(Success, "Its reviewer approves. {summary}{}", Comment::list(findings)),
        ReviewDegraded { why } => say!(Warning, "Its review is degraded, and it goes on. {why}"),
        VerdictStarted => say!(Info, "An agent is judging the result."),
        VerdictGiven(verdict) | VerdictDegraded(verdict) => {
            let level = if verdict.outcome == VerdictOutcome::Ready { Success } else { Warning };
            say!(level, "{}. {}", verdict.outcome.label(), verdict.summary)
        }
        VerdictStopped => say!(Warning, "The verdict was not in yet, and is stopped."),

        GateStarted(GateSubject::Base) => say!(Info, "Checking the untouched base."),
        GateStarted(GateSubject::Tip) => say!(Info, "Gating the piece's branch by itself."),
        GateStarted(GateSubject::Batch(tasks)) if tasks.len() == 1 => say!(Info, "Gating {}.", names(tasks)),
        GateStarted(GateSubject::Batch(tasks)) => say!(Info, "Gating {} together: {}.", counted(tasks.len(), "task"), names(tasks)),
        GateStarted(GateSubject::FreshClone) => say!(Info, "Checking the result from nothing, as a fresh clone would have it."),
        GateStarted(GateSubject::Request) => say!(Info, "Gating what is to be merged or pushed."),
        GatePassed(subject) => (Info, subject.result("passes")),
        GateFailed { subject: subject @ GateSubject::Batch(_), .. } => (Warning, subject.result("fails")),
        GateFailed { subject, reason } => say!(Warning, "{} {reason}", subject.result("fails")),
        GateStopped => say!(Info, "The gate was stopped."),
        GateRerun => say!(Warning, "The gate failed. It runs once more, in case it is flaky."),
        GateFlaky => say!(Warning, "The gate passed only on its second run."),
        GateSkipped => say!(Warning, "You skipped the gate, which has not passed on what is merged or pushed."),
        BasePassed => (Info, GateSubject::Base.result("passes")),
        BaseFailed { reason } => say!(Warning, "The untouched base fails already. The tasks go on. {reason}"),
        TipMoved => say!(Info, "The piece's branch moved meanwhile. Rebasing again."),
        SyncConflict { paths } => {
            let (files, first) = (counted(paths.len(), "file"), paths.first().map_or("", String::as_str));
            say!(Warning, "The base conflicts in {files}, such as {first}. An agent resolves it.")
        }
        WorkMissing { tasks } => say!(Error, "{branch} no longer has the work of {}. Resume lands it again.", names(tasks)),
        WorkRestored => say!(Success, "{branch} has all the landed work again."),

        ProviderWaiting { provider, hold, wait } => say!(Warning, "{}. One task checks again in {}, and the rest follow.", hold.title(provider), wait.in_words()),
        ProviderHeld { provider, hold } => say!(Error, "{}. No new agent of it starts until a check gets through.", hold.title(provider)),
        ProviderProbed => say!(Info, "Goes ahead, to check whether the provider works again."),
        ProviderReleased(provider) => say!(Success, "{} works again.", provider.label()),
        ProviderThrottled { provider, limit } => say!(Warning, "{} is rate limited, so it now runs {} at once.", provider.label(), counted(*limit as usize, "agent")),

        RunnerHeld(wait) => say!(Warning, "{}: {}", wait.trouble.title(), wait.reason()),
        RunnerReleased => say!(Info, "Kubernetes takes its work again."),
        HostThrottled { limit } => say!(Warning, "The machine ran out of processes or open files, so it now runs {} at once.", counted(*limit as usize, "task")),
        SnapshotsPruned { count } => say!(Info, "It was merged 30 days ago, so {} of work that had landed went.", counted(*count, "ref")),
        PatrolFixed(text) => say!(Info, "{text} (auto-fixed)"),
        NoGate => say!(Warning, "This piece has no gate, so its work lands unchecked. Set `gate` to the command that runs your tests."),
        VariableMissing { name } => say!(Warning, "The engine was restarted without this piece's `{name}`. Resume it from a shell that has it."),
        PatrolFound(text) | EngineTookOver(text) | PromptIgnored(text) | RepositoryWarning(text) | SandboxNotice(text) | WorktreeRemark(text) => {
            (Warning, text.clone())
        }
    }
}

impl Approver {
    fn name(self) -> &'static str {
        match self {
            Self::Person => "you",
            Self::AutoResume => "`auto_resume`",
        }
    }
}

impl GateSubject {
    /// `verb` is "passes" or "fails".
    fn result(&self, verb: &str) -> String {
        match self {
            Self::Batch(tasks) => format!("The gate {verb} for {}.", names(tasks)),
            Self::Base => format!("The untouched base {verb}."),
            Self::Tip => format!("The piece's branch {verb}."),
            Self::FreshClone => format!("A fresh clone of the piece's branch {verb}."),
            Self::Request => format!("What is to be merged or pushed {verb}."),
        }
    }
}

fn names(ids: &[String]) -> String {
    let named = ids.iter().take(TASKS_NAMED).map(|id| format!("`{id}`"));
    let more = (ids.len() > TASKS_NAMED).then(|| format!("and {} more", ids.len() - TASKS_NAMED));
    named.chain(more).collect::<Vec<_>>().join(", ")
}
