//! The keeper's hold on its child: a Job Object.
//!
//! The keeper joins the job first, so that every descendant is born into it. The job does not
//! kill on close, since an agent must outlive a keeper that dies.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{io, ptr};

use reprise_core::ExitStatus;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JobObjectBasicProcessIdList,
    QueryInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CreateEventW, EVENT_MODIFY_STATE, GetCurrentProcess, INFINITE,
    OpenEventW, PROCESS_TERMINATE, SetEvent, WaitForMultipleObjects,
};

use super::{Frozen, check, own, processes};
use crate::files;
use crate::identity::Identity;

/// From Ctrl-Break to termination, for leftovers.
const GRACE: Duration = Duration::from_secs(3);
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
const SCAN_INTERVAL: Duration = Duration::from_millis(20);

/// A keeper that can be woken, and has no child yet.
pub struct Nursery {
    job: OwnedHandle,
    bell: OwnedHandle,
}

impl Nursery {
    pub fn prepare() -> io::Result<Self> {
        let name = bell_name(&Identity::of_this_process()?);
        // SAFETY: each call returns a new handle or null, and the name ends in a zero.
        unsafe {
            let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
            check(AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess()))?;
            Ok(Self { job, bell: own(CreateEventW(ptr::null(), 0, 0, name.as_ptr()))? })
        }
    }

    /// The child shares the keeper's console, in a group of its own that Ctrl-Break can name.
    pub fn spawn(self, mut command: Command, identity_file: PathBuf) -> io::Result<Ward> {
        processes::keep_standard_handles();
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        let recorded = processes::created_at(&child).and_then(|started| {
            let identity = Identity { pid: child.id(), started, boot: processes::boot_id() };
            files::write_volatile_record(&identity_file, &identity)
        });
        if let Err(error) = recorded {
            // No one could stop a child that is not on record, and it has done nothing yet.
            let _ = child.kill();
            return Err(error);
        }
        Ok(Ward { child, nursery: self })
    }
}

pub struct Ward {
    child: Child,
    nursery: Nursery,
}

impl Ward {
    /// Sleeps until the child ends, the keeper is woken, or `patience` runs out.
    pub fn wait(&mut self, patience: Option<Duration>) -> Option<ExitStatus> {
        let handles = [self.child.as_raw_handle(), self.nursery.bell.as_raw_handle()];
        let longest = u128::from(INFINITE - 1);
        let ms = patience.map_or(INFINITE, |patience| patience.as_millis().min(longest) as u32);
        // SAFETY: both handles are open.
        unsafe { WaitForMultipleObjects(2, handles.as_ptr(), 0, ms) };
        let status = self.child.try_wait().ok()??;
        Some(status.code().map_or(ExitStatus::Unknown, ExitStatus::Code))
    }

    pub fn freeze(&self) -> Option<Frozen> {
        None
    }

    pub fn end_leftovers(self, _launch_folder: &Path) {
        if self.leftovers().is_empty() {
            return;
        }
        // SAFETY: the call takes no pointer. The child's open handle keeps its group's id taken.
        unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, self.child.id()) };
        let began = Instant::now();
        while began.elapsed() < GIVE_UP_AFTER
            && let found @ [_, ..] = self.leftovers().as_slice()
        {
            if began.elapsed() >= GRACE {
                found.iter().for_each(|process| drop(processes::terminate(process)));
            }
            std::thread::sleep(SCAN_INTERVAL);
        }
    }

    fn leftovers(&self) -> Vec<OwnedHandle> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room. Any more are listed on a later scan.
        #[repr(C)]
        struct Members {
            assigned: u32,
            listed: u32,
            pids: [usize; 1024],
        }
        let job = self.nursery.job.as_raw_handle();
        let mut members = Members { assigned: 0, listed: 0, pids: [0; 1024] };
        // SAFETY: the job is open, and the size is the buffer's.
        unsafe {
            let (buffer, size) = ((&raw mut members).cast(), size_of::<Members>() as u32);
            QueryInformationJobObject(
                job,
                JobObjectBasicProcessIdList,
                buffer,
                size,
                ptr::null_mut(),
            );
        }
        // A listed pid may have passed to a stranger before it was opened.
        let is_member = |process: &OwnedHandle| {
            let mut answer = 0;
            // SAFETY: both handles are open, and `answer` is valid to write to.
            unsafe { IsProcessInJob(process.as_raw_handle(), job, &mut answer) };
            answer != 0
        };
        let pids = members.pids.iter().take(members.listed as usize).map(|&pid| pid as u32);
        pids.filter(|&pid| pid != std::process::id() && pid != self.child.id())
            .filter_map(|pid| processes::open(pid, PROCESS_TERMINATE).ok())
            .filter(is_member)
            .collect()
    }
}

/// Makes a live keeper look at its folder.
pub fn wake(keeper: &Identity) -> io::Result<()> {
    // SAFETY: the call returns a new handle or null, and the name ends in a zero.
    match unsafe { own(OpenEventW(EVENT_MODIFY_STATE, 0, bell_name(keeper).as_ptr())) } {
        // SAFETY: the handle is open.
        Ok(bell) => check(unsafe { SetEvent(bell.as_raw_handle()) }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

pub fn end_strays(_: &Identity, _launch_folder: &Path) -> io::Result<()> {
    let message = "on Windows a launch's processes cannot be found once its keeper is gone";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}

/// Global, since the engine may run in another login session of the same user.
fn bell_name(keeper: &Identity) -> Vec<u16> {
    format!("Global\\reprise-keeper-{}-{}\0", keeper.pid, keeper.started).encode_utf16().collect()
}
