//! The process table, from libproc and sysctl.

use std::mem::MaybeUninit;
use std::time::Duration;
use std::{io, ptr};

use nix::libc::{self, c_int};

use super::{Process, os_pid};

pub const OPEN_DESCRIPTORS: &str = "/dev/fd";

/// Whether [`adopt_orphans`] keeps every descendant in the keeper's own tree.
pub const ADOPTS_ORPHANS: bool = false;

pub const SLEEP_INHIBITORS: &[(&str, &[&str])] = &[("caffeinate", &["-i"])];

/// macOS has no subreaper. Orphans are found by their session or their environment instead.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn boot_id() -> String {
    let mut id = [0_u8; 64];
    let mut size = id.len();
    // SAFETY: the name ends in a zero byte, and `size` is the length of the buffer.
    let result = unsafe {
        let name = c"kern.bootsessionuuid".as_ptr();
        libc::sysctlbyname(name, id.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    let length = if result == 0 { size } else { 0 };
    String::from_utf8_lossy(&id[..length]).trim_end_matches('\0').to_owned()
}

pub fn pids() -> Vec<u32> {
    // SAFETY: a null buffer asks for the count alone.
    let count = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    // The extra room is for processes that start between the two calls.
    let mut pids = vec![0_u32; count.max(0) as usize + 256];
    let bytes = size_of_val(pids.as_slice()) as c_int;
    // SAFETY: `bytes` is the size of the buffer.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) };
    pids.truncate(count.max(0) as usize);
    pids
}

pub fn process(pid: u32) -> Option<Process> {
    // SAFETY: that is the flavor's structure.
    let info: libc::proc_bsdinfo = unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO)? };
    (info.pbi_status != libc::SZOMB).then(|| Process {
        pid,
        parent: info.pbi_ppid,
        session: nix::unistd::getsid(Some(os_pid(pid))).map_or(0, |id| id.as_raw().cast_unsigned()),
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
    })
}

pub fn cpu_time(pid: u32) -> Option<Duration> {
    unsafe extern "C" {
        /// Nanoseconds in a tick, as a numerator and a denominator.
        safe fn mach_timebase_info(fraction: &mut [u32; 2]) -> c_int;
    }
    // SAFETY: that is the flavor's structure.
    let info: libc::proc_taskinfo = unsafe { pid_info(pid, libc::PROC_PIDTASKINFO)? };
    let mut fraction = [1, 1];
    mach_timebase_info(&mut fraction);
    let ticks = Duration::from_nanos(info.pti_total_user + info.pti_total_system);
    ticks.checked_mul(fraction[0])?.checked_div(fraction[1])
}

/// # Safety
/// `Info` is the structure that this flavor fills.
unsafe fn pid_info<Info>(pid: u32, flavor: c_int) -> Option<Info> {
    let (mut info, size) = (MaybeUninit::<Info>::uninit(), size_of::<Info>() as c_int);
    // SAFETY: `size` is the size of the buffer, which is read only once it has been filled.
    unsafe {
        let filled =
            libc::proc_pidinfo(pid.cast_signed(), flavor, 0, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}

/// The arguments and variables that the process started with, each ended by a zero byte.
pub fn environment_block(pid: u32) -> Vec<u8> {
    const ARG_MAX: usize = 1 << 20;
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()];
    let mut read = |buffer: *mut u8, mut size: usize| {
        // SAFETY: the name has three parts, and `buffer` is null or holds `size` bytes.
        let result = unsafe {
            libc::sysctl(name.as_mut_ptr(), 3, buffer.cast(), &mut size, ptr::null_mut(), 0)
        };
        if result == 0 { size } else { 0 }
    };
    // The size that sysctl reports leaves out the program's path, which it then puts first.
    let mut block = vec![0; (read(ptr::null_mut(), 0) + 4096).min(ARG_MAX)];
    let length = read(block.as_mut_ptr(), block.len());
    block.truncate(length);
    block
}
