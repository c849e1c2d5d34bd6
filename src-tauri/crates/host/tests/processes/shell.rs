//! What the tests of Linux and macOS add to a bench, whose child is then `sh`.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reprise_core::ExitStatus;
use reprise_host::is_running;

use crate::bench::{Bench, wait_until};

/// Shell code that tells the keeper's pid, and then runs until the file `go` exists.
pub const HOLD: &str = "echo $PPID > keeper; until [ -e go ]; do sleep 0.05; done";

impl Bench {
    pub fn started(command: &str) -> Self {
        let bench = Self::new(command);
        bench.start();
        bench
    }

    pub fn kill_keeper(&self) {
        let keeper = self.pid_in("keeper");
        send(keeper, Signal::SIGKILL);
        wait_until("the keeper is gone", || !is_running(keeper));
    }
}

pub fn send(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

pub fn signalled(signal: Signal) -> ExitStatus {
    ExitStatus::Signal(signal as i32)
}
