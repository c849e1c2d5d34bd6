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
