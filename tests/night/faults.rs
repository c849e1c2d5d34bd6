//! Which launches meet which fault. Every arm is dealt the same hand.

use crate::night::Night;
use fastrand::Rng;
use serde_json::{Value, json};

/// The governor takes minutes to settle and to grow, and that cannot be set. So that a night fits
/// in minutes, its rate limits come in one burst, in the first launches that meet a fault.
const BURST: &str = "rate_limited";
const OTHERS: [&str; 10] = [
    "turn_temporary",
    "usage_limit",
    "lost",
    "stalled",
    "looping",
    "turn_ceiling",
    "budget",
    "no_changes",
    "gate_failed",
    "conflict",
];

/// Each fault costs a launch, so with one for every two tasks a third of all launches meet one.
/// They fall on tasks at random, so a task may meet several in a row. The kinds are dealt evenly.
pub fn deal(tasks: &[String], seed: u64) -> Value {
    let mut dice = Rng::with_seed(seed);
    let (total, mut counts) = (tasks.len() / 2, vec![0; tasks.len()]);
    (0..total).for_each(|_| counts[dice.usize(..tasks.len())] += 1);
    let burst = total.div_ceil(OTHERS.len() + 1);
    let mut deck: Vec<_> = OTHERS.into_iter().cycle().take(total - burst).collect();
    dice.shuffle(&mut deck);
    let mut deck = std::iter::repeat_n(BURST, burst).chain(deck);
    let hand = |(task, count): (&String, usize)| {
        let mut kinds: Vec<_> = deck.by_ref().take(count).collect();
        // Only a task that has changed nothing yet can finish without changes.
        kinds.sort_by_key(|kind| *kind != "no_changes");
        let faults = kinds.into_iter().map(|kind| json!({"kind": kind, "at": dice.f64()}));
        (task.clone(), faults.collect::<Value>())
    };
    tasks.iter().zip(counts).map(hand).collect()
}

pub fn none(tasks: &[String]) -> Value {
    tasks.iter().map(|task| (task.clone(), json!([]))).collect()
}

/// The subscription is spent after a tenth of a calm night's requests, for four fifths of its time.
pub fn long_limit(tasks: &[String], calm: &Night) -> Value {
    let mut plan = none(tasks);
    plan["@limit"] =
        json!({"after": calm.requests.len() / 10, "seconds": calm.took.as_secs_f64() * 0.8});
    plan
}

pub fn has_any(faults: &Value) -> bool {
    faults.as_object().unwrap().values().any(|hand| hand.get(0).is_some())
}
