//! Keeping the machine from an idle sleep.

use std::io;
use std::sync::mpsc::{self, Sender};

use reprise_core::Environment;
use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};

/// The machine does not go to sleep by itself while this lives.
pub struct Awake {
    _holder: Sender<()>,
}

impl Awake {
    /// The request belongs to a thread, and ends with it.
    pub fn keep(_: &Environment) -> io::Result<Self> {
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
