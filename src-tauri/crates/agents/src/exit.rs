//! An exit status in words.

use reprise_core::{ExitStatus, Failure, FailureKind};

/// The signal behind a status. Shells and Node report a death by signal N as status 128 + N.
pub(crate) fn signal(status: &ExitStatus) -> Option<i32> {
    match *status {
        ExitStatus::Signal(signal) => Some(signal),
        ExitStatus::Code(code @ 129..=192) => Some(code - 128),
        _ => None,
    }
}

/// The predicate of a sentence about a process, such as "exited with status 2".
pub(crate) fn in_words(status: &ExitStatus) -> String {
    match (status, signal(status)) {
        (ExitStatus::Signal(signal), _) => match signal_name(*signal) {
            Some(name) => format!("was killed by {name} (signal {signal})"),
            None => format!("was killed by signal {signal}"),
        },
        (ExitStatus::Code(code), Some(signal)) => match signal_name(signal) {
            Some(name) => format!("was ended by {name} (status {code})"),
            None => format!("was ended by signal {signal} (status {code})"),
        },
        (ExitStatus::Code(code), None) => format!("exited with status {code}"),
        (ExitStatus::NotSpawned(_) | ExitStatus::NoFolder(_), _) => "could not be started".into(),
        (ExitStatus::Unknown, _) => "ended without a record of how".into(),
    }
}

/// Names the signals whose numbers are the same on every Unix. `nix` does not fit, since Windows
/// needs these names too.
fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        1 => "SIGHUP",
        2 => "SIGINT",
        3 => "SIGQUIT",
        4 => "SIGILL",
        6 => "SIGABRT",
        8 => "SIGFPE",
        9 => "SIGKILL",
        11 => "SIGSEGV",
        13 => "SIGPIPE",
        15 => "SIGTERM",
        _ => return None,
    })
}

pub(crate) fn lost(subject: &str) -> Failure {
    let reason = format!(
        "{subject} left no record of how it ended: the machine shut down, or its keeper was killed."
    );
    Failure::new(FailureKind::Lost, reason)
}

pub(crate) fn stalled(subject: &str) -> Failure {
    let reason = format!(
        "{subject} was silent and idle for longer than `stall_after`, and was interrupted."
    );
    Failure::new(FailureKind::Stalled, reason)
}
