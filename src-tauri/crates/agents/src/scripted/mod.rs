//! The agent of the sample piece. It has no model: it plays a script, and does each step for real.
//! It writes Claude Code's stream format, so that everything after the launch runs the ordinary
//! code.

mod player;
mod script;
mod stream;

use std::process::ExitCode;

use reprise_core::flow::AgentKind;
use reprise_core::{Cue, Environment};

use crate::adapter::Adapter;
use crate::install::Install;
use crate::profile::Profile;
use crate::{Assignment, Invocation, SandboxNeeds, claude, prompt};

pub(crate) const PROFILE: Profile = Profile {
    kind: AgentKind::Scripted,
    install: Install::BuiltIn,
    config_folder: None,
    accounts: None,
    adapter: Adapter {
        invocation,
        diagnosis_invocation: None,
        prompt_in: None,
        note_line: None,
        reopen_with: None,
        needs: |_, _, _| SandboxNeeds::default(),
        after_launch: |_| Ok(()),
        classify: |_, exit, stdout, stderr| {
            claude::classify("The scripted agent", exit, stdout, stderr)
        },
        event_reader: |_| claude::event_reader(),
    },
    dialect: &claude::items::DIALECT,
};

const FIRST: &str = "first";
const LATER: &str = "later";

fn invocation(assignment: &Assignment, _: &mut Environment) -> Result<Invocation, String> {
    let launch = if *assignment.cue == Cue::Begin { FIRST } else { LATER };
    // The prefixes keep a name that starts with a dash from being read as a flag.
    let mut args = vec![
        "scripted-agent".to_owned(),
        launch.to_owned(),
        format!("task={}", assignment.task.id),
        format!("branch={}", assignment.piece_branch),
    ];
    args.extend(assignment.resume.map(|conversation| format!("resume={conversation}")));
    Ok(Invocation::of(assignment.agent, assignment.flow, args, prompt::write(assignment)))
}

/// The hidden command `reprise scripted-agent first|later task=ID branch=NAME [resume=ID]`.
pub fn run_scripted(args: &[String]) -> ExitCode {
    let value = |key: &str| args.iter().find_map(|arg| arg.strip_prefix(key));
    let played = match (args.first().map(String::as_str), value("task="), value("branch=")) {
        (Some(launch @ (FIRST | LATER)), Some(task), Some(branch)) => {
            // A fresh retry begins as the first launch did, but must get further.
            let is_retry = std::env::var("REPRISE_ATTEMPT").is_ok_and(|attempt| attempt != "1");
            player::play(task, branch, launch == FIRST && !is_retry, value("resume="))
        }
        _ => {
            Err("Reprise starts the scripted agent by itself. Run `reprise demo` to see it.".into())
        }
    };
    played.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}
