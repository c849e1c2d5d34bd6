//! The request that keeps the machine awake. A script stands in for the system's program.

use reprise_testkit::Sandbox;

use crate::piece::{act, commands};

const INHIBITOR: &str =
    r#"mark-process inhibitor $$; while [ "${1#-}" != "$1" ]; do shift; done; exec "$@""#;

#[test]
fn the_machine_is_kept_awake_only_while_an_engine_runs_a_piece() {
    let sandbox = Sandbox::new()
        .with_pasta()
        .with_script("systemd-inhibit", INHIBITOR)
        .with_script("caffeinate", INHIBITOR);
    let expect_held_until = |count: usize, change: &dyn Fn()| {
        let inhibitors = sandbox.processes("inhibitor", count);
        sandbox.expect_now("p", "running: a running");
        assert!(inhibitors.len() == count && inhibitors[count - 1].is_running());
        change();
        sandbox.wait_until("it is released", || !inhibitors[count - 1].is_running());
    };
    sandbox.start("p", &commands("", &[("a", "hold a")]));
    sandbox.wait_for_mark("a", 1);
    expect_held_until(1, &|| sandbox.kill_engine("KILL"));
    act(&sandbox, "engine start");
    expect_held_until(2, &|| drop(act(&sandbox, "pause p")));
    act(&sandbox, "resume p");
    expect_held_until(3, &|| sandbox.release("a"));
}
