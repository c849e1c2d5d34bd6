//! The `reprise` command as people and scripts meet it: its input, output, exit codes and signals.
#![cfg(unix)]

mod awkward_text;
mod bad_input;
mod blocks;
mod confirmations;
mod controls;
mod editing;
mod engine;
mod finishing;
mod following;
mod import;
mod json;
mod morning;
mod real_agent;
mod reports;
mod settings;
mod signals;
mod terminal;
mod transcripts;
mod upkeep;
use reprise_testkit::{Run, Sandbox, binary};
use serde_json::Value;

/// One task that lands a file.
const LANDS: &str = "[[task]]\nid = 'a'\ncommand = 'echo a > a.txt'\n";

/// One task that runs until the test releases `a`.
const HELD: &str = "[[task]]\nid = 'a'\ncommand = 'hold a && echo a > a.txt'\n";

/// `a` fails until the test releases `fix`, `b` needs it, and `c` stands by.
const FAILS: &str = r#"
[[task]]
id = "a"
command = "released fix || { echo 'the disk is on fire' >&2; exit 7; }; echo a > a.txt"

[[task]]
id = "b"
needs = ["a"]
command = "echo b > b.txt"

[[task]]
id = "c"
command = "echo c > c.txt"
"#;

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is missing from:\n{text}");
    }
}

/// Every field of `expected` is there, with that value. `"*"` stands for any text.
#[track_caller]
fn assert_holds(actual: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => {
            for (key, field) in fields {
                let found = actual.get(key).unwrap_or_else(|| panic!("no `{key}` in {actual}"));
                assert_holds(found, field);
            }
        }
        Value::Array(items) => {
            assert_eq!(actual.as_array().map(Vec::len), Some(items.len()), "{actual}");
            items.iter().enumerate().for_each(|(index, item)| assert_holds(&actual[index], item));
        }
        any if any == "*" => assert!(actual.is_string(), "{actual}"),
        _ => assert_eq!(actual, expected),
    }
}

/// Runs in a shell the command that `said` offers after `label`, as a person would paste it.
#[track_caller]
fn paste(sandbox: &Sandbox, said: &str, label: &str) -> Run {
    let offered = said.lines().find_map(|line| line.trim().strip_prefix(label));
    let offered = offered.unwrap_or_else(|| panic!("`{label}` is not offered in:\n{said}"));
    let script = format!(r#"reprise() {{ "$0" "$@"; }}; {offered}"#);
    Run::of(sandbox.command("sh").args(["-c", &script]).arg(binary("reprise")))
}
