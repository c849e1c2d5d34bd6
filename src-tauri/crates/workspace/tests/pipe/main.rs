//! Drives a workspace in another process, with orders and updates as lines of JSON on a pipe.
//!
//! This binary is also that process, and the keeper and the sandbox that it starts.

#[cfg(unix)]
mod driver;
#[cfg(unix)]
mod jobs;

use std::io;
use std::process::ExitCode;

use reprise_host::DataFolder;
use reprise_workspace::Workspace;

fn main() -> ExitCode {
    match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [role] if role == "workspace" => serve(),
        [role, folder] if role == "keeper" => reprise_host::run_keeper(folder.as_ref()),
        [role, stage @ ..] if role == "sandbox" && stage.len() > 1 => {
            reprise_host::sandbox::run_sandbox(stage)
        }
        _ => {
            #[cfg(unix)]
            let trials = jobs::trials();
            #[cfg(not(unix))]
            let trials = Vec::new();
            libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
        }
    }
}

/// Takes orders from stdin until it is closed, and writes updates to stdout.
fn serve() -> ExitCode {
    let data = DataFolder::locate().unwrap();
    let program = data.publish_binary(&std::env::current_exe().unwrap()).unwrap();
    let print = |update| println!("{}", serde_json::to_string(&update).unwrap());
    let workspace = Workspace::open(data, program, print);
    for line in io::stdin().lines() {
        workspace.send(serde_json::from_str(&line.unwrap()).unwrap());
    }
    ExitCode::SUCCESS
}
