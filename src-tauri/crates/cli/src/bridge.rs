//! The hidden command that runs an ACP agent under a keeper.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use reprise_agents::bridge::{self, Inbox};

use crate::follow::signals;

pub fn run(program: &OsString, arguments: &[OsString]) -> ExitCode {
    let run = || -> io::Result<_> {
        let (inbox, stopper) = Inbox::with_stopper();
        signals::on_first(true, move |_| stopper.stop())?;
        let arguments =
            Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy().into_owned()));
        bridge::run(
            reprise_host::launch_command(program.as_ref(), &arguments, &std::env::current_dir()?),
            inbox,
        )
    };
    run().unwrap_or_else(|error| {
        eprintln!("Reprise's bridge to the agent failed: {error}");
        ExitCode::FAILURE
    })
}
