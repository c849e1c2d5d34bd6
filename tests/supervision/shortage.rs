//! An engine under a real limit on processes or open files.

use reprise_testkit::{Run, Sandbox, binary};

use crate::piece::{commands, count_events};

/// The engine gets a user namespace, so that only its own processes count towards a limit. No limit
/// binds root, so root runs it as another user.
fn expect_all_to_land_under(limit: &str) {
    let mut sandbox = Sandbox::new().with_pasta().with_tool("unshare").with_tool("prlimit");
    let mut program = binary("reprise");
    if nix::unistd::geteuid().is_root() {
        (program, sandbox) = (sandbox.root().join("reprise"), sandbox.for_nobody());
    }
    let mut start = sandbox.command("unshare");
    Run::of(
        start.args(["--map-current-user", "prlimit", limit]).arg(program).args(["engine", "start"]),
    )
    .success();
    let engine = sandbox.engine_pid();

    let ids = ["a", "b", "c", "d", "e", "f"];
    let tasks = ids.map(|id| (id, "echo work | cat > $REPRISE_TASK; sleep 0.3"));
    sandbox.start("p", &commands("parallel = 6\ngate = 'true'", &tasks));
    sandbox
        .expect_at_rest("p", &format!("review: {}", ids.map(|id| format!("{id} done")).join(", ")));
    assert_eq!((sandbox.engine_pid(), count_events(&sandbox, "task_failed")), (engine, 0));
    let log = std::fs::read_to_string(sandbox.data().join("logs/engine.log")).unwrap();
    assert!(!log.contains("panic"), "{log}");
}

#[test]
fn few_processes_fail_no_task() {
    expect_all_to_land_under("--nproc=30");
}

#[test]
fn few_file_descriptors_fail_no_task() {
    expect_all_to_land_under("--nofile=64");
}
