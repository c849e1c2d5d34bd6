//! `service install`, `remove`, `status` and `run`.

use std::path::Path;
use std::process::{Command, ExitCode};

use reprise_api::{ServiceView, SetUpService};
use reprise_core::{Code, Refusal};
use reprise_host::environment;

use crate::context::Context;
use crate::exit::{self, CommandResult};
use crate::show;

pub fn set_up(context: &Context, install: Option<bool>) -> CommandResult {
    let view = context.engine.call(SetUpService { install })?;
    context.print(&view, || {
        let ServiceView { installed, file, warning } = &view;
        let state = match installed {
            true => format!("The service is installed in `{file}`, so the engine starts at login."),
            false => "The service is not installed, so after a reboot nothing goes on until you open Reprise.".to_owned(),
        };
        [state].iter().chain(warning).flat_map(|text| show::sentence(text)).collect()
    })
}

/// What the service runs. A service manager passes on few variables, so the login shell's are added.
pub fn run(folder: &Path) -> CommandResult {
    let variables = environment::with_login_shell(environment::current());
    let start = |program| {
        Command::new(program)
            .args(["engine", "start"])
            .envs(&variables.0)
            .env("REPRISE_HOME", folder)
            .status()
    };
    let status = std::env::current_exe().and_then(start).map_err(|error| {
        Refusal::new(Code::EngineUnavailable, format!("The engine cannot be started: {error}."))
            .hint("Run `reprise service install` again.")
    })?;
    Ok(if status.success() { ExitCode::SUCCESS } else { exit::REFUSED.into() })
}
