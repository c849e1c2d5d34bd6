//! What planners, reviewers and the verdict return, and what agents report on the way.

use fastrand::Rng;
use reprise_core::{AgentReport, Duty, SprintPhase};
use serde_json::{Value, json};

use crate::plans::{one_in, pick};

pub const ANOMALIES: [&str; 5] = ["workaround", "debt", "assumption", "spec-gap", "outage"];

/// `is_adverse` makes a proposal invalid, and a review a bounce.
pub fn answer(dice: &mut Rng, duty: Duty, is_adverse: bool) -> Option<Value> {
    let judged = |outcome| json!({"outcome": outcome, "summary": "Read.", "findings": [{"text": "Mind it."}]});
    let task = |id: &str, needs: &[&str]| json!({"id": id, "brief": "Do it.", "needs": needs});
    let tasks = match duty {
        Duty::Verdict => {
            return Some(judged(pick(dice, &["ready", "ready_with_gaps", "not_ready"])));
        }
        Duty::Review { .. } => {
            return Some(judged(if is_adverse { "bounced" } else { "approved" }));
        }
        Duty::Work { proposes: None, .. } => return None,
        _ if is_adverse && dice.bool() => return None,
        _ if is_adverse => vec![task("x", &["y"]), task("y", &[pick(dice, &["x", "unknown"])])],
        Duty::Work { phase: SprintPhase::Integrate, .. } if dice.bool() => vec![],
        // Few names, so that they meet those of other proposals and of a person's tasks.
        _ if one_in(dice, 2) => vec![task(pick(dice, &["x", "t1"]), &[])],
        _ if dice.bool() => vec![task("x", &[]), task("y", &[])],
        _ => vec![task("y", &["x"]), task("x", &[])],
    };
    Some(json!({"summary": "Planned.", "tasks": tasks}))
}

/// `topic` picks the kind, so that one history keeps meeting one cause.
pub fn anomaly(dice: &mut Rng, topic: usize) -> AgentReport {
    let kind = if one_in(dice, 6) { pick(dice, &ANOMALIES) } else { ANOMALIES[topic] };
    let key = pick(dice, &["pool 1", "Pool 22", "cache"]);
    AgentReport::Anomaly {
        kind: kind.into(),
        key: key.into(),
        text: format!("Seen {}.", dice.u8(..3)),
    }
}
