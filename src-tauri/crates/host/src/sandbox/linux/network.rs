//! A network namespace whose ports are the task's own, joined to the host's by pasta.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::errno::Errno;
use nix::libc;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, setns, unshare};

use super::channel::Channel;
use crate::sandbox::{Access, Mount};

const RESOLVER_FILE: &str = "/etc/resolv.conf";
/// The resolver's address in the namespace. Pasta forwards it to the host's resolver, which may
/// listen on the host's loopback.
const RESOLVER: &str = "10.0.2.3";
/// A folder for scratch files. Every sandbox has its own `/dev/shm`, so the host's can be covered
/// in the outer namespace.
const SCRATCH: &str = "/dev/shm";
const INTERFACE: &str = "tap0";
/// Pasta's options. `-T auto` forwards each port on which the host listens.
const OPTIONS: &str = "--quiet --runas 0 --config-net --no-map-gw -t none -u none -T auto -U none";
/// The variable that holds the descriptor of a pipe. Pasta's errors arrive on it, or else
/// [`READY`].
const PIPE_VARIABLE: &str = "REPRISE_SANDBOX_NETWORK";
const READY: &str = "ready";

/// Moves this process into the namespace. Without pasta it stays on the host's network.
///
/// Pasta takes as long to start as the rest of the sandbox, so only [`wait`] waits for it.
pub fn connect(pasta: Option<&Path>, sandbox: &mut Command) -> io::Result<Option<Mount>> {
    // The file is often a link into /run, which is hidden.
    let resolver_file = fs::canonicalize(RESOLVER_FILE).ok();
    let Some(pasta) = pasta else {
        return Ok(resolver_file.map(|at| Mount { at, access: Access::Read }));
    };
    // Bubblewrap's own /proc would have parts covered, and then the inner one could mount none.
    for (kind, at) in [("proc", "/proc"), ("tmpfs", SCRATCH)] {
        mount(Some(kind), at, Some(kind), MsFlags::empty(), None::<&str>)?;
    }
    let namespace = Path::new(SCRATCH).join("network");
    // A process that left the host's namespace could not go back to start pasta there.
    std::thread::scope(|scope| {
        let making =
            std::thread::Builder::new().spawn_scoped(scope, || make_namespace(&namespace))?;
        making.join().map_err(|_| io::Error::other("a thread failed"))?
    })?;

    let (reader, writer) = io::pipe()?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!(r#""$0" "$@" 2>&1 && echo {READY}"#)]).arg(pasta);
    command.args(OPTIONS.split(' ')).args(["-I", INTERFACE, "--dns-forward", RESOLVER]);
    command.arg("--netns").arg(&namespace).env_clear();
    command.stdin(Stdio::null()).stdout(writer).stderr(Stdio::null()).spawn()?;
    setns(File::open(&namespace)?, CloneFlags::CLONE_NEWNET)?;
    let pipe = reader.into_raw_fd();
    Channel::keep_open(sandbox.env(PIPE_VARIABLE, pipe.to_string()), pipe);

    let settings = fs::read_to_string(RESOLVER_FILE).unwrap_or_default();
    let others = settings.split_inclusive('\n').filter(|line| !line.starts_with("nameserver"));
    let own = Path::new(SCRATCH).join("resolv.conf");
    fs::write(&own, format!("nameserver {RESOLVER}\n{}", String::from_iter(others)))?;
    Ok(resolver_file.map(|at| Mount { at, access: Access::ReadFrom(own) }))
}

/// Returns once `command` would have its network.
pub fn wait(command: &mut Command) -> io::Result<()> {
    let Some(pipe) = std::env::var(PIPE_VARIABLE).ok().and_then(|it| it.parse().ok()) else {
        return Ok(());
    };
    command.env_remove(PIPE_VARIABLE);
    let mut said = Vec::new();
    // SAFETY: the stage before this one left the descriptor open for this process alone.
    for line in BufReader::new(unsafe { File::from_raw_fd(pipe) }).lines() {
        match line? {
            line if line == READY => return Ok(()),
            line => said.push(line),
        }
    }
    Err(io::Error::other(format!("pasta failed: {}", said.join(" "))))
}

/// Creates the namespace and its interface. The interface outlasts pasta, since the launch's end
/// would otherwise wait 40 ms for its removal.
fn make_namespace(at: &Path) -> io::Result<()> {
    File::create(at)?;
    unshare(CloneFlags::CLONE_NEWNET)?;
    mount(Some("/proc/thread-self/ns/net"), at, None::<&str>, MsFlags::MS_BIND, None::<&str>)?;
    let device = File::options().read(true).write(true).open("/dev/net/tun")?;
    // SAFETY: zeros are a valid `ifreq`, and both requests are given what they expect.
    unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name.iter_mut().zip(INTERFACE.bytes()).for_each(|(to, byte)| *to = byte as _);
        request.ifr_ifru.ifru_flags = (libc::IFF_TAP | libc::IFF_NO_PI) as _;
        Errno::result(libc::ioctl(device.as_raw_fd(), libc::TUNSETIFF, &raw mut request))?;
        Errno::result(libc::ioctl(device.as_raw_fd(), libc::TUNSETPERSIST, 1 as libc::c_ulong))?;
    }
    Ok(())
}
