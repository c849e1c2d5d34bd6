//! The child of these tests: this binary again, since Windows has no `sh` of its own.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

/// Takes each step in turn.
pub fn act(mut steps: &[String]) -> ExitCode {
    while let [step, rest @ ..] = steps {
        steps = rest;
        match step.split_once('=').unwrap_or((step, "")) {
            ("say", text) => println!("{text}"),
            ("variable", name) => println!("{}", env::var(name).unwrap()),
            ("arguments", _) => {
                println!("{}", serde_json::json!(rest));
                break;
            }
            ("count-input", _) => println!("{}", io::stdin().read_to_end(&mut Vec::new()).unwrap()),
            ("echo-line", _) => println!("{}", io::stdin().lines().next().unwrap().unwrap()),
            ("pid", file) => fs::write(file, format!("{}\n", std::process::id())).unwrap(),
            ("hold", _) => hold(),
            ("deaf", _) => ignore_ctrl_break(),
            ("spawn", steps) => {
                let mut child = Command::new(env::current_exe().unwrap());
                drop(child.arg("act").args(steps.split(',')).spawn());
            }
            ("exit", code) => std::process::exit(code.parse().unwrap()),
            _ => panic!("there is no step `{step}`"),
        }
    }
    ExitCode::SUCCESS
}

fn hold() {
    while !Path::new("go").exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn ignore_ctrl_break() {
    extern "system" fn note(_: u32) -> BOOL {
        fs::write("heard", "").is_ok().into()
    }
    // SAFETY: the handler is a plain function.
    assert_ne!(unsafe { SetConsoleCtrlHandler(Some(note), true.into()) }, 0);
}
