//! Running a program to its end, with a deadline.

use std::fmt;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::Value;

use crate::Sandbox;
use crate::waiting::poll;

/// A binary of this workspace, from the build that the test belongs to.
pub fn binary(name: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let profile = test.ancestors().nth(2).expect("a test lives in target/PROFILE/deps");
    let binary = profile.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    assert!(binary.exists(), "{} is not built: run `cargo build --bin {name}`", binary.display());
    binary
}

impl Sandbox {
    /// Runs `reprise` in the repository.
    #[track_caller]
    pub fn reprise(&self, args: &[&str]) -> Run {
        Run::of(&mut self.reprise_command(args))
    }

    pub fn reprise_in_background(&self, args: &[&str]) -> Background {
        Background::of(&mut self.reprise_command(args))
    }

    /// For a run with another folder, variable or input. [`Run::of`] runs it.
    pub fn reprise_command(&self, args: &[&str]) -> Command {
        let copy = self.user.map(|_| self.root().join("reprise"));
        let mut command = self.command(copy.unwrap_or_else(|| binary("reprise")));
        command.args(args);
        command
    }
}

/// A program that has ended.
#[derive(Clone, Debug)]
pub struct Run {
    /// As a shell gives it: 128 and more for a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Background::of(command).finish()
    }

    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit status {code}, but {self}");
        self
    }

    /// Checks the refusal of a `--json` run, and returns its object.
    #[track_caller]
    pub fn refused(self, code: &str) -> Value {
        let run = self.exits(2);
        let refusal = [&run.stderr, &run.stdout]
            .into_iter()
            .flat_map(|text| std::iter::once(text.as_str()).chain(text.lines()))
            .filter_map(|text| serde_json::from_str::<Value>(text).ok())
            .find(|object| object["code"] == code);
        let Some(refusal) = refusal else { panic!("expected the refusal `{code}`, but {run}") };
        refusal
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.parse(&self.stdout)
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| self.parse(line)).collect()
    }

    #[track_caller]
    fn parse(&self, text: &str) -> Value {
        match serde_json::from_str(text) {
            Ok(value) => value,
            Err(error) => panic!("expected JSON ({error}), but {self}"),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, stdout, stderr, command } = self;
        write!(f, "`{command}` exited {code}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// A program that runs beside the test. Dropping it kills the program.
pub struct Background {
    child: Child,
    command: String,
    stdout: Capture,
    stderr: Capture,
}

impl Background {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("`{line}` did not start: {error}"));
        let stdout = Capture::of(child.stdout.take().unwrap());
        let stderr = Capture::of(child.stderr.take().unwrap());
        Self { child, command: line, stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout_so_far(&self) -> String {
        self.stdout.text()
    }

    /// Waits for the exit and for the end of the output, as a shell's `$(...)` does.
    #[track_caller]
    pub fn finish(mut self) -> Run {
        let ended = poll(|| {
            let is_drained = self.stdout.reader.is_finished() && self.stderr.reader.is_finished();
            self.child.try_wait().unwrap().filter(|_| is_drained)
        });
        let (stdout, stderr) = (self.stdout.text(), self.stderr.text());
        let command = self.command.clone();
        let Some(status) = ended else {
            panic!("`{command}` did not end\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
        };
        let code = status.code();
        #[cfg(unix)]
        let code = code.or(std::os::unix::process::ExitStatusExt::signal(&status).map(|n| 128 + n));
        Run { code: code.unwrap_or(-1), stdout, stderr, command }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                sink.lock().unwrap().extend_from_slice(&chunk[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}
