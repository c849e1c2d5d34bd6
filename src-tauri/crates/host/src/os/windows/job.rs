//! The Job Object that holds a launch's processes, found by the launch's folder.
//!
//! It does not kill on close, since an agent must outlive a keeper that dies. A job's name lasts
//! only while a handle to it is open, so the launch's processes inherit one.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, ptr};

use widestring::U16CString;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JobObjectBasicProcessIdList,
    OpenJobObjectW, QueryInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, PROCESS_QUERY_INFORMATION, PROCESS_TERMINATE,
};

use super::processes::Process;
use super::{check, console, own};
use crate::files::short_name;
use crate::identity::Identity;

/// `JOB_OBJECT_QUERY`, and `JOB_OBJECT_ASSIGN_PROCESS`, which Wine asks of `IsProcessInJob`.
const RIGHTS: u32 = 4 | 1;

/// The time from Ctrl-Break to termination.
const GRACE: Duration = Duration::from_secs(3);
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
const SCAN_INTERVAL: Duration = Duration::from_millis(20);

pub struct Job(OwnedHandle);

impl Job {
    /// Creates the job and puts the calling keeper in it, so that all its descendants are in it
    /// too.
    pub fn enter(launch_folder: &Path) -> io::Result<Self> {
        let name = name(launch_folder);
        // SAFETY: both calls return a new handle or null, and the name ends in a zero.
        unsafe {
            let job = own(CreateJobObjectW(ptr::null(), name.as_ptr()))?;
            check(AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess()))?;
            Ok(Self(own(OpenJobObjectW(RIGHTS, true.into(), name.as_ptr()))?))
        }
    }

    /// Opens a launch's job. Fails with `NotFound` once the launch has no process left.
    pub fn of(launch_folder: &Path) -> io::Result<Self> {
        let name = name(launch_folder);
        // SAFETY: the call returns a new handle or null, and the name ends in a zero.
        unsafe { own(OpenJobObjectW(RIGHTS, false.into(), name.as_ptr())) }.map(Self)
    }

    /// The job's live processes, without the caller.
    pub fn members(&self) -> Vec<Process> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for 1,024 pids. Any more are listed on a
        /// later scan.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            pids: [usize; 1024],
        }
        let mut list = List { assigned: 0, listed: 0, pids: [0; 1024] };
        let (buffer, size) = ((&raw mut list).cast(), size_of::<List>() as u32);
        let (job, class) = (self.0.as_raw_handle(), JobObjectBasicProcessIdList);
        // SAFETY: the job is open, and the size is the buffer's.
        unsafe { QueryInformationJobObject(job, class, buffer, size, ptr::null_mut()) };
        let pids = list.pids.iter().take(list.listed as usize).map(|&pid| pid as u32);
        pids.filter(|&pid| pid != std::process::id())
            .filter_map(|pid| {
                Process::open(pid, PROCESS_QUERY_INFORMATION | PROCESS_TERMINATE).ok()
            })
            // A listed pid may have been reused before it was opened.
            .filter(|process| process.is_running() && self.holds(process))
            .collect()
    }

    /// Ends every process in the job. Those in the child's group first get Ctrl-Break, through the
    /// console of any member.
    pub fn end_members(&self, child: u32) {
        let _ = self.members().iter().any(|process| console::interrupt(process, child).is_ok());
        let began = Instant::now();
        while began.elapsed() < GIVE_UP_AFTER
            && let found @ [_, ..] = self.members().as_slice()
        {
            if began.elapsed() >= GRACE {
                found.iter().for_each(|process| drop(process.terminate()));
            }
            std::thread::sleep(SCAN_INTERVAL);
        }
    }

    fn holds(&self, process: &Process) -> bool {
        let mut answer = 0;
        // SAFETY: both handles are open, and `answer` is valid to write to.
        unsafe { IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut answer) };
        answer != 0
    }
}

/// Ends the leftovers of a launch whose keeper died.
pub fn end_leftovers_without_keeper(child: &Identity, launch_folder: &Path) -> io::Result<()> {
    match Job::of(launch_folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        job => job.map(|job| job.end_members(child.pid)),
    }
}

/// Every process of a launch's job, with the folder of its launch.
pub fn marked_processes(launches: &Path) -> Vec<(Identity, PathBuf)> {
    let within = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut marked = Vec::new();
    for folder in within(launches).flat_map(|piece| within(&piece.path())).map(|entry| entry.path())
    {
        let members = Job::of(&folder).map(|job| job.members()).unwrap_or_default();
        let identities = members.iter().flat_map(Process::identity);
        marked.extend(identities.map(|identity| (identity, folder.clone())));
    }
    marked
}

/// The job's name. It is global, since the engine may run in another login session of the same
/// user.
fn name(launch_folder: &Path) -> U16CString {
    U16CString::from_str_truncate(format!(r"Global\reprise-launch-{}", short_name(launch_folder)))
}
