//! The process table, from `/proc`.

use std::io::{self, Read};
use std::time::Duration;
use std::{fs, thread};

use nix::libc;

use super::Process;

pub const OPEN_DESCRIPTORS: &str = "/proc/self/fd";

const USUAL_ENVIRONMENT_BYTES: usize = 32 << 10;
const EXEC_POLLS: u32 = 400;
const EXEC_INTERVAL: Duration = Duration::from_millis(5);

/// Whether [`adopt_orphans`] keeps every descendant in the keeper's own tree.
pub const ADOPTS_ORPHANS: bool = true;

/// The programs that prevent sleep, with their options. GNOME needs its own, since it suspends an
/// idle machine whatever systemd has been asked.
pub const SLEEP_INHIBITORS: &[(&str, &[&str])] = &[
    ("systemd-inhibit", &["--what=idle", "--who=Reprise", "--why=A piece is running"]),
    (
        "gnome-session-inhibit",
        &["--inhibit", "suspend", "--app-id", "Reprise", "--reason", "A piece is running"],
    ),
];

pub fn adopt_orphans() -> io::Result<()> {
    Ok(nix::sys::prctl::set_child_subreaper(true)?)
}

pub fn boot_id() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned()
}

pub fn pids() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn process(pid: u32) -> Option<Process> {
    parse_stat(pid, &read_stat(pid)?)
}

/// The CPU time of the process and of the children that it has reaped.
pub fn cpu_time(pid: u32) -> Option<Duration> {
    let stat = read_stat(pid)?;
    let ticks: u64 = (14..=17).filter_map(|number| field(&stat, number)?.parse::<u64>().ok()).sum();
    // SAFETY: the call takes no pointer.
    let ticks_a_second = u32::try_from(unsafe { libc::sysconf(libc::_SC_CLK_TCK) }).ok()?;
    Duration::from_secs(ticks).checked_div(ticks_a_second)
}

/// The variables that the process started with, each ended by a zero byte.
pub fn environment_block(pid: u32) -> Vec<u8> {
    let mut block = vec![0; USUAL_ENVIRONMENT_BYTES];
    for _ in 0..EXEC_POLLS {
        // An `exec` between two reads would cut the block short, so it is taken in one.
        match fs::File::open(format!("/proc/{pid}/environ")).and_then(|mut it| it.read(&mut block))
        {
            Ok(length) if length == block.len() => block.resize(2 * length, 0),
            // A process shows no variables during `exec`, and would be taken for a stranger.
            Ok(0) if may_have_variables(pid) => thread::sleep(EXEC_INTERVAL),
            length => return block[..length.unwrap_or(0)].to_vec(),
        }
    }
    Vec::new()
}

/// The kernel sets the end of a program's code last, so that is 0 until `exec` is over.
fn may_have_variables(pid: u32) -> bool {
    let stat = read_stat(pid).unwrap_or_default();
    let [memory, code_end, variables_start, variables_end] =
        [23, 27, 50, 51].map(|number| field(&stat, number).unwrap_or("0"));
    memory != "0" && (code_end == "0" || variables_start != variables_end)
}

fn read_stat(pid: u32) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/stat")).ok()?).into_owned())
}

/// One field, numbered as in proc_pid_stat(5). The second field is a name, which may hold spaces
/// and brackets.
fn field(stat: &str, number: usize) -> Option<&str> {
    stat.rsplit_once(')')?.1.split_ascii_whitespace().nth(number - 3)
}

fn parse_stat(pid: u32, stat: &str) -> Option<Process> {
    let field = |number| field(stat, number);
    // A process whose first thread has exited shows as a zombie while its other threads run.
    if matches!(field(3)?, "Z" | "X") && matches!(field(20)?, "0" | "1") {
        return None;
    }
    Some(Process {
        pid,
        parent: field(4)?.parse().ok()?,
        session: field(6)?.parse().ok()?,
        started: field(22)?.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    fn stat(state: &str, threads: u32) -> String {
        format!("9 (a) b (c) {state} 4 5 6 0 -1 0 0 0 0 0 0 0 0 0 20 0 {threads} 0 777 0 0")
    }

    #[test]
    fn a_name_with_brackets_shifts_no_field() {
        let process = parse_stat(9, &stat("S", 1)).unwrap();
        assert_eq!((process.parent, process.session), (4, 6));
        assert_eq!(process.started, 777);
    }

    #[test]
    fn a_process_shows_its_whole_environment_even_during_exec() {
        const AGAIN: &str = r#"[ "$1" = 0 ] || exec /bin/sh -c "$0" "$0" $(($1 - 1))
            echo done; read -r _"#;
        let mut child = Command::new("/bin/sh")
            .args(["-c", AGAIN, AGAIN, "300"])
            .env_clear()
            .envs([("LONG", "x".repeat(50_000)), ("MARK", "y".into())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = child.stdout.take().unwrap();
        let done = thread::spawn(move || stdout.read_exact(&mut [0]).unwrap());
        let mut misses = 0;
        while !done.is_finished() {
            let block = environment_block(child.id());
            let has_mark = block.split(|byte| *byte == 0).any(|entry| entry == b"MARK=y");
            misses += u32::from(!has_mark || block.len() < 50_000);
        }
        child.wait().unwrap();
        assert_eq!(misses, 0);
    }

    #[test]
    fn a_zombie_is_dead_unless_a_thread_runs_on() {
        assert!(parse_stat(9, &stat("Z", 1)).is_none());
        assert!(parse_stat(9, &stat("Z", 2)).is_some());
    }
}
