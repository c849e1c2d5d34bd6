//! Random pieces and settings.

use fastrand::Rng;
use reprise_core::SettingChange;
use reprise_core::flow::{Agent, Layer, Value};
use reprise_core::spec::{PieceSpec, TaskSpec};

pub const PROTECTED: &str = "ci";
const GLOBS: [&str; 4] = ["src/**", "src/a.rs", "src/b.rs", "docs/**"];

/// Each key, how often in ten a piece sets it, and its values.
const SETTINGS: [(&str, u8, &[&str]); 24] = [
    ("fallback", 3, &["scripted", "claude:mini", "claude:mini,scripted"]),
    ("fallback_after", 1, &["0s"]),
    ("on_failure", 9, &["halt", "skip-dependents", "auto-retry", "auto-retry"]),
    ("max_retries", 5, &["1", "1", "3", "5"]),
    ("backoff", 5, &["0s", "50ms", "4m", "20m"]),
    ("ride_out", 3, &["false", "false", "true"]),
    ("repair_rounds", 4, &["0", "1", "3"]),
    ("parallel", 6, &["1", "2", "3", "8"]),
    ("setup", 3, &["make setup"]),
    ("gate", 5, &["make check"]),
    ("batch", 1, &["1", "2"]),
    ("agent", 1, &["scripted", "claude"]),
    ("model", 1, &["small"]),
    ("leftovers", 1, &["park"]),
    ("task_budget_usd", 3, &["0.25", "1", "4"]),
    ("piece_budget_usd", 2, &["0.5", "2", "8"]),
    ("review", 3, &["true", "true", "false"]),
    ("verdict", 5, &["false", "false", "false", "true"]),
    ("reviewer_agent", 1, &["scripted"]),
    (
        "phases",
        3,
        &[
            "build,integrate",
            "spec,plan,build",
            "spec,architecture,plan,build,integrate",
            "spec,plan",
        ],
    ),
    ("auto_resume", 4, &["true", "true", "false"]),
    ("keep_plans", 2, &["true"]),
    ("breaker", 1, &["false"]),
    ("deadline", 1, &["2s", "20s", "10m", "09:00"]),
];

pub fn pick<T: Clone>(dice: &mut Rng, items: &[T]) -> T {
    items[dice.usize(..items.len())].clone()
}

pub fn one_in(dice: &mut Rng, times: u32) -> bool {
    dice.u32(..times) == 0
}

pub fn piece(dice: &mut Rng, name: String, has_protected: bool) -> PieceSpec {
    let size = if one_in(dice, 20) { dice.usize(6..14) } else { dice.usize(1..5) };
    let size = if one_in(dice, 5) { 0 } else { size };
    let mut tasks = Vec::new();
    for number in 0..size {
        tasks.push(task(dice, format!("t{number}"), &tasks));
    }
    // A need may come later in the file.
    dice.shuffle(&mut tasks);
    let mut flow = Layer::default();
    for (key, in_ten, values) in SETTINGS {
        if dice.u8(..10) < in_ten {
            flow.0.insert(key.into(), Value::Text(pick(dice, values).into()));
        }
    }
    if flow.0.contains_key("fallback") {
        flow.0.insert("agent".into(), Value::Text("claude".into()));
    }
    let protected = if has_protected { PROTECTED } else { "" };
    flow.0.insert("protected".into(), Value::Text(protected.into()));
    PieceSpec { name, goal: Some("Build it.".into()), flow, tasks, ..PieceSpec::default() }
}

pub fn task(dice: &mut Rng, id: String, others: &[TaskSpec]) -> TaskSpec {
    let odds = others.len() as u32 + 1;
    TaskSpec {
        id,
        brief: Some("Do it.".into()),
        needs: others.iter().filter(|_| one_in(dice, odds)).map(|need| need.id.clone()).collect(),
        command: one_in(dice, 5).then(|| "make".into()),
        agent: one_in(dice, 8).then_some(Agent::SCRIPTED),
        gate: one_in(dice, 10).then(|| pick(dice, &["", "make lint"]).into()),
        touches: one_in(dice, 4).then(|| pick(dice, &GLOBS).into()).into_iter().collect(),
        done: one_in(dice, 25),
        may_be_empty: one_in(dice, 10).then(|| dice.bool()),
        ..TaskSpec::default()
    }
}

/// For the globs above alone.
pub fn overlap(ours: &TaskSpec, theirs: &TaskSpec) -> bool {
    let covers = |a: &str, b: &str| a == b || (a == "src/**" && b.starts_with("src/"));
    ours.touches.iter().any(|a| theirs.touches.iter().any(|b| covers(a, b) || covers(b, a)))
}

pub fn setting_change(dice: &mut Rng) -> SettingChange {
    let (key, _, values) = pick(dice, &SETTINGS);
    match dice.u8(..10) {
        0 => setting(key, Some("-1")),
        1 | 2 => setting(key, None),
        _ => setting(key, Some(pick(dice, values))),
    }
}

pub fn setting(key: &str, value: Option<&str>) -> SettingChange {
    SettingChange { key: key.into(), value: value.map(|text| Value::Text(text.into())) }
}
