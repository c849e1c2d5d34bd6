//! The `reprise` command as people and scripts meet it: its input, output, exit codes and signals.

mod awkward_text;
mod bad_input;
mod confirmations;
mod engine;
mod following;
mod json;
mod reports;
mod settings;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod terminal;

/// One task that lands a file.
const LANDS: &str = "[[task]]\nid = 'a'\ncommand = 'echo a > a.txt'\n";

/// One task that runs until the test releases `a`.
const HELD: &str = "[[task]]\nid = 'a'\ncommand = 'hold a && echo a > a.txt'\n";

/// `a` fails until the test releases `fix`, `b` needs it, and `c` stands by.
const FAILS: &str = r#"
[[task]]
id = "a"
command = "released fix || { echo 'the disk is on fire' >&2; exit 7; }"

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
