//! The shell that a CLI puts around each command: `/bin/bash -lc '…'`.

use serde_json::Value;

use crate::json::{list, text};

/// The command that the model asked for, without that shell. `command` is a line or a list of
/// words.
pub(crate) fn script(command: &Value) -> String {
    let words = match command.as_str() {
        Some(line) => shlex::split(line).unwrap_or_default(),
        None => list(command).iter().map(|word| text(word).to_owned()).collect(),
    };
    match (&words[..], command.as_str()) {
        ([program, flags @ .., script], _) if runs_a_script(program, flags) => script.clone(),
        (_, Some(line)) => line.to_owned(),
        _ => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
    }
}

fn runs_a_script(program: &str, flags: &[String]) -> bool {
    let is_shell = program.trim_end_matches(".exe").ends_with("sh");
    flags.iter().all(|flag| flag.starts_with('-'))
        && flags.last().is_some_and(|last| last == "-Command" || is_shell && last.ends_with('c'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_shell_is_taken_off() {
        for (command, shown) in [
            (json!("/bin/bash -lc 'ls -l'"), "ls -l"),
            (json!(["zsh", "-c", "ls -l"]), "ls -l"),
            (json!("powershell.exe -NoProfile -Command 'ls -l'"), "ls -l"),
            (json!("grep -c total"), "grep -c total"),
            (json!(["bash", "build.sh", "-c", "a b"]), "bash build.sh -c 'a b'"),
        ] {
            assert_eq!(script(&command), shown);
        }
    }
}
