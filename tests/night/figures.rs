//! A night's figures, from the piece's status and the model's own log.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::night::Night;

#[derive(Default)]
struct Count {
    met: usize,
    recovered: usize,
    kept_conversation: usize,
}

pub fn print(title: &str, night: &Night, calm_requests: usize) {
    // The last request of each launch tells its conversation, and the fault that it met.
    let launches: BTreeMap<_, &Value> = night
        .requests
        .iter()
        .filter_map(|line| Some(((line["task"].as_str()?, line["launch"].as_u64()?), line)))
        .collect();
    let mut by_kind = BTreeMap::<&str, Count>::new();
    for ((task, number), launch) in &launches {
        let Some(kind) = launch["fault"].as_str() else { continue };
        let (count, next) = (by_kind.entry(kind).or_default(), launches.get(&(*task, number + 1)));
        count.met += 1;
        count.recovered += usize::from(next.is_some());
        count.kept_conversation +=
            usize::from(next.is_some_and(|next| next["session"] == launch["session"]));
    }
    let sum = |part: fn(&Count) -> usize| by_kind.values().map(part).sum::<usize>();
    let (total, requests) = (tasks(&night.attended).count(), night.requests.len());

    println!("\n{title} ({} s)", night.took.as_secs());
    println!("  Landed with no person:  {}", share(done(&night.unattended), total));
    for task in tasks(&night.unattended).filter(|task| task["failure"].is_object()) {
        println!("    {} {}: {}", task["id"], task["state"], task["failure"]["reason"]);
    }
    if night.visits > 0 {
        let landed = share(done(&night.attended), total);
        println!("  Landed after {} visit(s) of a person:  {landed}", night.visits);
    }
    println!("  Launches that met a fault:  {}", share(sum(|count| count.met), launches.len()));
    if !by_kind.is_empty() {
        println!("  Kills of the engine, with no client:  {}", night.engine_kills);
        let kept = share(sum(|count| count.kept_conversation), sum(|count| count.recovered));
        println!("  Recoveries that kept their conversation:  {kept}");
    }
    for (kind, Count { met, recovered, kept_conversation }) in &by_kind {
        println!("    {kind:<15} {met} met, {recovered} recovered, {kept_conversation} kept it");
    }
    let ratio = requests as f64 / calm_requests as f64;
    println!("  Model requests:  {requests}, {ratio:.2} times a night without faults");
}

pub fn print_time(night: &Night, calm: &Night) {
    let taken_over = tasks(&night.attended).filter(|task| task["stand_in"].is_string()).count();
    println!("  Done by the fallback:  {}", share(taken_over, tasks(&night.attended).count()));
    let ratio = night.took.as_secs_f64() / calm.took.as_secs_f64();
    println!("  Time to finish:  {ratio:.2} times a night without faults (target: at most 1.2)");
}

fn tasks(status: &Value) -> impl Iterator<Item = &Value> {
    status["tasks"].as_array().unwrap().iter()
}

fn done(status: &Value) -> usize {
    tasks(status).filter(|task| task["state"] == "done").count()
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.0}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
