//! `reprise completions`.

use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::args::Cli;
use crate::exit::CommandResult;
use crate::output;

pub fn print(shell: Shell) -> CommandResult {
    output::lines(script(shell).lines().map(str::to_owned))?;
    Ok(ExitCode::SUCCESS)
}

fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut visible(&Cli::command()), "reprise", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Copies the command without its hidden subcommands. clap_complete would offer those too, and clap
/// cannot remove one.
fn visible(command: &Command) -> Command {
    if !command.has_subcommands() {
        return command.clone();
    }
    let shown = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    let name: &'static str = command.get_name().to_owned().leak();
    Command::new(name)
        .about(command.get_about().cloned().unwrap_or_default())
        .args(command.get_arguments())
        .subcommands(shown.map(visible))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn offered_by_bash(line: &str) -> String {
        let ask = r#"eval "$(cat)"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                     _reprise "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
        let (input, mut writer) = std::io::pipe().unwrap();
        reprise_host::shortage::spawn_when_possible(move || {
            std::io::Write::write_all(&mut writer, script(Shell::Bash).as_bytes())
        });
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", ask, "bash"]).args(line.split(' ')).stdin(input);
        String::from_utf8(bash.output().unwrap().stdout).unwrap().trim().to_owned()
    }

    #[test]
    fn bash_completes_commands_options_and_values_but_nothing_hidden() {
        for (typed, offered) in [
            ("reprise doc", "doctor"),
            ("reprise retry --all", "--all-failed"),
            ("reprise take-over --js", "--json"),
            ("reprise completions f", "fish"),
            ("reprise engine s", "start status stop"),
            ("reprise keep", ""),
        ] {
            assert_eq!(offered_by_bash(typed), offered, "{typed}");
        }
    }
}
