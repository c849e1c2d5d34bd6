//! What differs between systems. Each back end has the same names.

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
pub enum Force {
    Interrupt,
    Terminate,
    Kill,
}

/// A live launch's processes, taken together.
#[derive(Clone, Copy, Debug)]
pub struct Tree {
    /// What they have used so far.
    pub cpu: std::time::Duration,
    /// One is outside the keeper's session. An agent CLI runs each command in a session of its
    /// own, and keeps a permanent helper, such as an MCP server, in the keeper's.
    pub has_tool: bool,
}
