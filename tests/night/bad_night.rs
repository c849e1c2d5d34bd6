//! The bad-night benchmark, which `scripts/bad-night` runs. The model is scripted (`model.py`).
//!
//! A task takes 12 requests when nothing goes wrong: five to read, five to edit, a commit and its
//! closing words. A new conversation reads again. A repair takes four: two steps, a commit, words.

mod faults;
mod figures;
mod night;

use std::process::ExitCode;

const BASELINE: &str = "ride_out = false\non_failure = 'auto-retry'";

const FALLBACK: &str = "fallback = ['claude@spare']\nfallback_after = '10s'";

fn main() -> ExitCode {
    let (options, numbers): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg == "--limit-only");
    let numbers: Result<Vec<usize>, _> = numbers.iter().map(|arg| arg.parse()).collect();
    let (size, seed) = match numbers.as_deref() {
        Ok([]) => (100, 1),
        Ok(&[size]) if size > 0 => (size, 1),
        Ok(&[size, seed]) if size > 0 => (size, seed as u64),
        _ => {
            eprintln!(
                "Usage: scripts/bad-night [--limit-only] [TASKS [SEED]]. The default is 100 tasks, seed 1."
            );
            return ExitCode::from(2);
        }
    };
    let tasks: Vec<String> = (1..=size).map(|number| format!("t{number}")).collect();
    let faults = faults::deal(&tasks, seed);
    println!("{size} tasks, seed {seed}, Claude Code against a scripted model.");

    let calm = night::play(&tasks, &faults::none(&tasks), "");
    let calm_requests = calm.requests.len();
    figures::print("A night without faults", &calm, calm_requests);
    let limited = night::play(&tasks, &faults::long_limit(&tasks, &calm), FALLBACK);
    figures::print("A limit for most of the night, with a fallback", &limited, calm_requests);
    figures::print_time(&limited, &calm);
    if !options.is_empty() {
        return ExitCode::SUCCESS;
    }
    for (title, flow) in [("A bad night", ""), ("The same with plain auto-retry", BASELINE)] {
        figures::print(title, &night::play(&tasks, &faults, flow), calm_requests);
    }
    ExitCode::SUCCESS
}
