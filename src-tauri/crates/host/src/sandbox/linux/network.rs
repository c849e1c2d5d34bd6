//! A network namespace whose ports are the task's own, joined to the host's by pasta.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, setns, unshare};

use crate::sandbox::{Access, Mount};

const RESOLVER_FILE: &str = "/etc/resolv.conf";
/// Pasta passes what is sent there on to the host's resolver, which may listen on its loopback.
const RESOLVER: &str = "10.0.2.3";
/// Every sandbox has its own, so the host's is free to be covered in the outer namespace.
const SCRATCH: &str = "/dev/shm";

/// Moves this process into the namespace. Without pasta it stays on the host's network.
pub fn connect(pasta: Option<&Path>) -> io::Result<Option<Mount>> {
    // The file is often a link into /run, which is hidden.
    let resolver_file = fs::canonicalize(RESOLVER_FILE).ok();
    let Some(pasta) = pasta else {
        return Ok(resolver_file.map(|at| Mount { at, access: Access::Read }));
    };
    // Bubblewrap's own would have parts covered, and then the inner one could mount none.
    mount(Some("proc"), "/proc", Some("proc"), MsFlags::empty(), None::<&str>)?;
    let scratch = scratch_folder()?;
    let namespace = scratch.join("network");
    File::create(&namespace)?;
    let make = || {
        unshare(CloneFlags::CLONE_NEWNET)?;
        mount(
            Some("/proc/thread-self/ns/net"),
            &namespace,
            None::<&str>,
            MsFlags::MS_BIND,
            None::<&str>,
        )
    };
    // A process that left the host's namespace could not go back to start pasta there.
    std::thread::scope(|scope| scope.spawn(make).join())
        .map_err(|_| io::Error::other("a thread failed"))??;

    // `-T auto` leads to each port on which the host listens.
    let options = "--quiet --runas 0 --config-net --no-map-gw -t none -u none -T auto -U none";
    let log = scratch.join("log");
    let mut command = Command::new(pasta);
    command.args(options.split(' ')).args(["--dns-forward", RESOLVER, "--netns"]).arg(&namespace);
    command.env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?);
    if !command.status()?.success() {
        return Err(io::Error::other(format!("pasta failed: {}", fs::read_to_string(log)?.trim())));
    }
    setns(File::open(&namespace)?, CloneFlags::CLONE_NEWNET)?;

    let settings = fs::read_to_string(RESOLVER_FILE).unwrap_or_default();
    let others = settings.split_inclusive('\n').filter(|line| !line.starts_with("nameserver"));
    let own = scratch.join("resolv.conf");
    fs::write(&own, format!("nameserver {RESOLVER}\n{}", String::from_iter(others)))?;
    Ok(resolver_file.map(|at| Mount { at, access: Access::ReadFrom(own) }))
}

fn scratch_folder() -> io::Result<PathBuf> {
    mount(Some("tmpfs"), SCRATCH, Some("tmpfs"), MsFlags::empty(), None::<&str>)?;
    Ok(SCRATCH.into())
}
