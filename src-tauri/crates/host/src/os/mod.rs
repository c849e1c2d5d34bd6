//! The calls that differ between systems. Each back end exports the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// How firmly a process is told to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopSignal {
    Interrupt,
    Terminate,
    Kill,
}

/// A live launch's processes, taken together.
#[derive(Clone, Copy, Debug)]
pub struct ProcessTree {
    /// The CPU time that they have used so far.
    pub cpu: std::time::Duration,
    /// Whether a tool is running, which shows as a process outside the keeper's session. An agent
    /// CLI runs each command in a session of its own, and keeps a permanent helper, such as an MCP
    /// server, in the keeper's.
    pub has_tool: bool,
}
