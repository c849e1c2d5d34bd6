//! Starting an engine.

use std::io::Read;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use nix::unistd::{Pid, getsid};
use reprise_core::Environment;
use reprise_host::spawn_detached;

crate::trials! {
    fn a_detached_program_has_its_own_session_and_folder_and_can_complain() {
        let mut environment = Environment::default();
        environment.set("GIVEN", "yes");
        let script = r#"echo "$GIVEN,$HOME,$(pwd)" >&2; exec sleep 600 2>&-"#;
        let mut child = spawn_detached("/bin/sh".as_ref(), &["-c", script], &environment).unwrap();
        let mut complaint = String::new();
        child.stderr.take().unwrap().read_to_string(&mut complaint).unwrap();
        let pid = Pid::from_raw(child.id().cast_signed());
        let session = getsid(Some(pid));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(complaint, "yes,,/\n");
        assert_eq!(session, Ok(pid));
    }

    fn a_detached_program_inherits_no_descriptor() {
        let file = tempfile::tempfile().unwrap();
        // SAFETY: `dup` returns a new descriptor, which unlike std's own survives `exec`.
        let leaky = unsafe { OwnedFd::from_raw_fd(nix::libc::dup(file.as_raw_fd())) };
        let script = format!("[ ! -e /dev/fd/{} ]", leaky.as_raw_fd());
        let child = spawn_detached("/bin/sh".as_ref(), &["-c", &script], &Environment::default());
        assert!(child.unwrap().wait().unwrap().success());
    }
}
