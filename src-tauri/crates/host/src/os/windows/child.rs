//! How a keeper spawns and waits for its child.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;
use std::{io, ptr};

use reprise_core::ExitStatus;
use widestring::U16CString;
use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_FATAL_APP_EXIT,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CreateEventW, EVENT_MODIFY_STATE, INFINITE, OpenEventW, SetEvent,
    WaitForMultipleObjects,
};

use super::job::Job;
use super::processes::{self, Process};
use super::{Frozen, check, console, own};
use crate::files;
use crate::identity::Identity;

/// The state of a keeper that can be woken and has not spawned its child yet.
pub struct Spawner {
    job: Job,
    wake_event: OwnedHandle,
}

impl Spawner {
    pub fn prepare(launch_folder: &Path) -> io::Result<Self> {
        console::ignore_ctrl_break()?;
        let name = wake_event_name(&Identity::of_this_process()?);
        // SAFETY: the call returns a new handle or null, and the name ends in a zero.
        let wake_event = unsafe { own(CreateEventW(ptr::null(), 0, 0, name.as_ptr())) }?;
        Ok(Self { job: Job::enter(launch_folder)?, wake_event })
    }

    /// The child shares the keeper's console, in a group of its own that Ctrl-Break can name.
    pub fn spawn(self, mut command: Command, identity_file: PathBuf) -> io::Result<ChildHandle> {
        processes::stop_inheriting_standard_handles();
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        let recorded = Process::open(child.id(), 0)
            .and_then(|process| files::write_volatile_record(&identity_file, &process.identity()?));
        if let Err(error) = recorded {
            // No one could stop a child that is not on record, and it has done nothing yet.
            let _ = child.kill();
            return Err(error);
        }
        Ok(ChildHandle { child, spawner: self })
    }
}

pub struct ChildHandle {
    child: Child,
    spawner: Spawner,
}

impl ChildHandle {
    /// Sleeps until the child ends, the keeper is woken, or `timeout` runs out.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Option<ExitStatus> {
        let handles = [self.child.as_raw_handle(), self.spawner.wake_event.as_raw_handle()];
        let longest = u128::from(INFINITE - 1);
        let ms = timeout.map_or(INFINITE, |timeout| timeout.as_millis().min(longest) as u32);
        // SAFETY: both handles are open.
        unsafe { WaitForMultipleObjects(2, handles.as_ptr(), 0, ms) };
        let status = self.child.try_wait().ok()??;
        Some(status.code().map_or(ExitStatus::Unknown, exit_status))
    }

    pub fn freeze(&self) -> Option<Frozen> {
        Frozen::of(self.child.id())
    }

    pub fn end_leftovers(self, _launch_folder: &Path) {
        self.spawner.job.end_members(self.child.id());
    }
}

/// Reports a fault as the signal that it would be on Unix, so that it counts as a crash.
fn exit_status(code: i32) -> ExitStatus {
    match code {
        STATUS_CONTROL_C_EXIT => ExitStatus::Signal(2),
        STATUS_ILLEGAL_INSTRUCTION => ExitStatus::Signal(4),
        STATUS_STACK_BUFFER_OVERRUN | STATUS_FATAL_APP_EXIT => ExitStatus::Signal(6),
        STATUS_ACCESS_VIOLATION | STATUS_STACK_OVERFLOW => ExitStatus::Signal(11),
        _ => ExitStatus::Code(code),
    }
}

/// Makes a live keeper look at its folder.
pub fn wake(keeper: &Identity) -> io::Result<()> {
    // SAFETY: the call returns a new handle or null, and the name ends in a zero.
    match unsafe { own(OpenEventW(EVENT_MODIFY_STATE, 0, wake_event_name(keeper).as_ptr())) } {
        // SAFETY: the handle is open.
        Ok(wake_event) => check(unsafe { SetEvent(wake_event.as_raw_handle()) }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// The name of the event that wakes a keeper. It is global, since the engine may run in another
/// login session of the same user.
fn wake_event_name(Identity { pid, started, .. }: &Identity) -> U16CString {
    U16CString::from_str_truncate(format!(r"Global\reprise-keeper-{pid}-{started}"))
}
