//! The `reprise` command: a thin client of the engine. It holds no rules.
//!
//! Text that an agent, a command or a file wrote passes through `safe_text` before it is printed.

mod actions;
mod args;
mod bridge;
mod commands;
mod connection;
mod context;
mod exit;
mod follow;
mod output;
#[cfg(test)]
mod reference;
mod safe_text;
mod server;
mod show;

use std::process::ExitCode;

use clap::FromArgMatches;

use crate::args::Cli;
use crate::exit::Abort;

/// Returns a file of the built UI, by its path.
pub type UiFiles = fn(&str) -> Option<&'static [u8]>;

pub fn main(ui_files: UiFiles) -> ExitCode {
    // These internal commands skip clap, because every launch waits for them to start.
    match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [verb, folder] if verb == "keeper" => return reprise_host::run_keeper(folder.as_ref()),
        [command, verb, folder] if command == reprise_workspace::pod::COMMAND => {
            return reprise_workspace::pod::run_in_pod(verb, folder.as_ref());
        }
        [verb, stage @ ..] if verb == "sandbox" && stage.len() > 1 => {
            return reprise_host::sandbox::run_sandbox(stage);
        }
        [verb, program, arguments @ ..] if verb == reprise_agents::bridge::COMMAND => {
            return bridge::run(program, arguments);
        }
        _ => {}
    }
    let matches = args::definition().try_get_matches();
    let (json, outcome) = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => (cli.json, commands::dispatch(cli, ui_files)),
        Err(error) => {
            let mut options = std::env::args_os().take_while(|argument| argument != "--");
            let json = options.any(|option| option == "--json");
            (json, exit::after_parse_error(&error, json))
        }
    };
    outcome.unwrap_or_else(|abort| match abort {
        Abort::Refused(refusal) => {
            output::refusal(&refusal, json);
            exit::REFUSED.into()
        }
        Abort::OutputClosed => exit::OUTPUT_CLOSED.into(),
    })
}
