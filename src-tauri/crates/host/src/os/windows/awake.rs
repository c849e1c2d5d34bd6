//! Prevents idle sleep.

use std::io;
use std::sync::mpsc::{self, Sender};

use reprise_core::Environment;
use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};

/// Prevents idle sleep until it is dropped.
pub struct SleepInhibitor {
    _holder: Sender<()>,
}

impl SleepInhibitor {
    /// Starts a thread to hold the request, since Windows ends a request with the thread that made
    /// it.
    pub fn start(_: &Environment) -> io::Result<Self> {
        let (holder, dropped) = mpsc::channel();
        let (answer, answered) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            // SAFETY: the call takes no pointer.
            let former = unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
            let _ = answer.send(former != 0);
            let _ = dropped.recv();
        })?;
        if answered.recv() != Ok(true) {
            return Err(io::Error::other("Windows refused to keep it awake"));
        }
        Ok(Self { _holder: holder })
    }
}
