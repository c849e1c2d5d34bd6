//! The memory and processor time of a live process, from Linux's /proc.

use std::fs;
use std::time::Duration;

use reprise_testkit::is_running;

/// Its own pages, and its share of those that others use too.
pub fn pss_bytes(pid: u32) -> u64 {
    kilobytes(pid, "smaps_rollup", "Pss:") * 1024
}

pub fn peak_resident_bytes(pid: u32) -> u64 {
    kilobytes(pid, "status", "VmHWM:") * 1024
}

/// Of all its threads, ended ones too, and none of its children.
pub fn processor_time(pid: u32) -> Duration {
    #[cfg(target_os = "linux")]
    {
        let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(pid.cast_signed()));
        clock.and_then(nix::time::ClockId::now).expect("the process is alive").into()
    }
    #[cfg(not(target_os = "linux"))]
    panic!("the processor time of {pid} can be read only on Linux")
}

/// Counted in hundredths of a second.
pub fn processor_time_of_ended_children(pid: u32) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).expect("the process is alive");
    let fields = stat.rsplit_once(')').expect("a name in brackets").1.split_whitespace();
    let ticks: u64 = fields.skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum();
    Duration::from_millis(ticks * 10)
}

fn kilobytes(pid: u32, file: &str, label: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).expect("the process is alive");
    let line = text.lines().find_map(|line| line.strip_prefix(label)).expect("a known field");
    line.trim_end_matches("kB").trim().parse().expect("a number")
}

/// A process and its descendants. The engine has left them.
pub fn family(pid: u32) -> Vec<u32> {
    let children = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let other: u32 = entry.file_name().to_str()?.parse().ok()?;
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        (status.contains(&format!("\nPPid:\t{pid}\n")) && is_running(other)).then_some(other)
    });
    children.flat_map(family).chain([pid]).collect()
}
