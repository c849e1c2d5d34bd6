//! How often the histories reached each rule. A check that nothing reaches proves nothing.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Display};
use std::hash::{DefaultHasher, Hash, Hasher};

use reprise_core::FailureKind::*;

use crate::operator::ACTIONS;
use crate::weather::KINDS;

const EXPECTED: [(&str, &str); 18] = [
    ("stand-in", "from the start, midway, by a person"),
    ("turn", "at a time, after a piece"),
    (
        "told",
        "agent_chosen, anomaly, base_failed, base_passed, conversation_lost, decision, gate_rerun, \
         loop_warning, model_chosen, nudge_late, nudge_received, patrol_fixed, patrol_found, \
         piece_advanced, piece_amended, piece_done, piece_draining, piece_halted, piece_paused, \
         piece_reset, piece_review, provider_held, provider_probed, provider_released, \
         provider_throttled, provider_waiting, retry_scheduled, settings_changed, stop_ignored, \
         task_added, task_blocked, task_diagnosed, task_done, task_edited, task_interrupted, \
         task_mishap, task_recovered, task_removed, task_resumed, task_revived, task_silent, \
         task_skipped, task_waiting, tip_moved, worktree_cleaned, worktree_kept, wrap_up_started, \
         plan_approved, plan_edited, plan_superseded, review_approved, review_degraded, \
         verdict_given, verdict_degraded, sync_conflict, piece_closed, piece_merged, \
         gate_passed, gate_failed, gate_stopped, gate_flaky, task_awaiting_green, task_released, \
         work_missing, work_restored",
    ),
    ("sign", "Spawned, Answered, Received, Spent, Silent, Warning, Looping, IgnoresStop, Reported"),
    ("report", "Failed"),
    (
        "result",
        "Prepare, Merge, Launch, Handoff, Seal, Rebase, Land, Tidy, Clean, Recover, Diagnose, \
         CheckOut, Setup, Gate, RemoveCheckout",
    ),
    ("launch", "Ended, HeldBack, AccountChanged"),
    ("land", "Landed, TipMoved"),
    ("gate", "Done, Interrupted"),
    (
        "piece action",
        "Start, RetryAllFailed, Advance, Pause, Drain, Resume, Stop, ForceQuit, Reset, CheckAgain, \
         Checkpoint, ApprovePlan, CompleteSprint, OpenNextPhase, Proceed, AskForVerdict, Close",
    ),
    (
        "event",
        "late, restart, restored, cap raised, kill, outage, governor grew, retries ran out, another payer",
    ),
    ("start", "in the last slot, in the app's last slot, in the governor's last slot, as a probe"),
    (
        "checkpoint",
        "CircuitBreaker, Deadline, Manual, PlanningComplete, SprintComplete, ManyToOneReady",
    ),
    ("sprint", "architecture, plan, build, integrate, in_progress, checkpoint, completed, aborted"),
    (
        "tripped",
        "retry_cluster, workaround_pattern, debt_accumulation, assumption_cascade, spec_gap_cluster, \
         external_service_outage",
    ),
    ("clock", "set back, leapt"),
    ("storm", "only probes, came to rest"),
    ("refusal", "any"),
];

#[derive(Default)]
pub struct Coverage {
    pub steps: u64,
    counts: BTreeMap<(&'static str, &'static str), u64>,
    variant_names: BTreeMap<(&'static str, u64), &'static str>,
}

impl Coverage {
    pub fn count(&mut self, topic: &'static str, what: &'static str) {
        *self.counts.entry((topic, what)).or_default() += 1;
    }

    /// Counts an enum's value by the name of its variant, which is spelled out only once.
    pub fn count_variant<T: Debug>(&mut self, topic: &'static str, value: &T) {
        let mut hasher = DefaultHasher::new();
        std::mem::discriminant(value).hash(&mut hasher);
        let name = *self.variant_names.entry((topic, hasher.finish())).or_insert_with(|| {
            format!("{value:?}").leak().split([' ', '(']).next().unwrap_or_default()
        });
        self.count(topic, name);
    }

    pub fn missing(&self) -> Vec<String> {
        let counted = [TurnTemporary, Lost, Stalled, Looping, TurnCeiling, Budget, NoChanges];
        let counted =
            counted.into_iter().chain([GateFailed, Conflict, ReviewRejected, InvalidProposal]);
        EXPECTED
            .into_iter()
            .flat_map(|(topic, list)| list.split(", ").map(move |what| (topic, what)))
            .chain(ACTIONS.map(|action| ("action", action.command())))
            .chain(KINDS.map(|kind| ("came to a person", kind.label())))
            .chain(counted.map(|kind| ("counter ran out", kind.label())))
            .filter(|key| !self.counts.contains_key(key))
            .map(|(topic, what)| format!("{topic}: {what}"))
            .collect()
    }
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.counts.iter().try_for_each(|((topic, what), n)| writeln!(f, "{n:>10} {topic}: {what}"))
    }
}
