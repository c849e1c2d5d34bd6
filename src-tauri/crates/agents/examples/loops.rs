//! Replays a transcript of Claude Code, streamed or saved, through the loop detector:
//!
//!     cargo run -p reprise-agents --example loops -- FILE...
//!
//! No worktree comes with a transcript, so it is taken to stay untouched, which is the worst case.
//! The exit status is 1 if any file would start a wrap-up.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;

use reprise_agents::OutputWatcher;
use reprise_core::flow::Agent;

fn main() -> io::Result<ExitCode> {
    let mut any_loop = false;
    for path in std::env::args().skip(1) {
        println!("{path}");
        let mut growing = tempfile::NamedTempFile::new()?;
        let mut watcher = OutputWatcher::new(Agent::CLAUDE, growing.path().to_owned(), true);
        let (mut warning, mut looping) = (None, None);
        for (line, number) in BufReader::new(File::open(&path)?).split(b'\n').zip(1..) {
            growing.write_all(&[&line?[..], b"\n"].concat())?;
            let status = watcher.advance(&mut || Some((0, true)));
            if status.warning != warning {
                warning = status.warning;
                println!("  line {number}: warning: {}", warning.as_deref().unwrap_or("over"));
            }
            looping = looping.or(status.looping.map(|seen| format!("line {number}: {seen}")));
        }
        println!("  wrap-up: {}", looping.as_deref().unwrap_or("none"));
        any_loop |= looping.is_some();
    }
    Ok(if any_loop { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
