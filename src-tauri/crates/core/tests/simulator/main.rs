//! Seeded histories of the whole core, checked after every step against the promises of the manual.
//!
//! The simulator plays the engine, the host and the operator, and keeps its own account of what has
//! happened. `REPRISE_HISTORIES=COUNT[@FIRST_SEED]` chooses the histories, and one alone is traced.

mod answers;
mod checks;
mod coverage;
mod disk;
mod history;
mod host;
mod night;
mod operator;
mod patrol;
mod payers;
mod plans;
mod queue;
mod reports;
mod reviewer;
mod weather;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use coverage::Coverage;
use history::History;

const USUAL_HISTORIES: u64 = 3000;
const ENOUGH_FAILURES: usize = 300;

#[test]
fn no_history_breaks_a_promise() {
    let seeds = seeds();
    let count = seeds.end - seeds.start;
    let mut coverage = Coverage::default();
    let mut broken = BTreeMap::<String, Vec<u64>>::new();
    for seed in seeds {
        let play = || History::new(seed, count == 1, &mut coverage).play();
        if let Err(panic) = catch_unwind(AssertUnwindSafe(play)) {
            let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
            let rule = text.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default();
            broken.entry(rule).or_default().push(seed);
            if broken.values().map(Vec::len).sum::<usize>() == ENOUGH_FAILURES {
                break;
            }
        }
    }
    let report: String = broken.iter().map(|(rule, seeds)| replay(rule, seeds)).collect();
    assert!(broken.is_empty(), "{report}");
    println!("{count} histories, {} steps.\n{coverage}", coverage.steps);
    if count >= USUAL_HISTORIES {
        assert_eq!(coverage.missing(), [""; 0], "No history reached these.");
    }
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("REPRISE_HISTORIES") else { return 0..USUAL_HISTORIES };
    let (count, first) = text.split_once('@').unwrap_or((&text, "0"));
    match (count.parse::<u64>(), first.parse::<u64>()) {
        (Ok(count @ 1..), Ok(first)) => first..first.saturating_add(count),
        _ => panic!("REPRISE_HISTORIES must be COUNT or COUNT@FIRST_SEED, not `{text}`."),
    }
}

fn replay(rule: &str, seeds: &[u64]) -> String {
    format!(
        "\n{rule}\n  In {} histories, first with seed {seed}. To see it step by step:\n  \
         REPRISE_HISTORIES=1@{seed} cargo test -p reprise-core --test simulator\n",
        seeds.len(),
        seed = seeds[0],
    )
}
