//! What a launch leaves running is ended with it, and an agent is killed only by Force Quit.

use reprise_testkit::claude::{bash, commit, say};
use reprise_testkit::{Process, Sandbox, is_running};
use serde_json::json;

use crate::piece::{act, agents, commands, count_events, live_launch};

/// `litter` leaves three: in the caller's group, in a session of its own with no environment, and
/// one there that also ignores SIGTERM. On macOS only their environment tells whose those two are.
const LITTER: &str = r#"
[ "$(uname)" = Darwin ] || bare=-i
sleep 600 & mark-process litter $!
for handler in DEFAULT IGNORE; do
    mark-process litter $(env $bare "$(command -v perl)" -MPOSIX -e '
        exit if fork; setsid; $SIG{TERM} = shift; print "$$\n"; close STDOUT; sleep 600' $handler)
done"#;
const PER_LITTER: usize = 3;

fn sandbox() -> Sandbox {
    Sandbox::new().with_pasta().with_tool("perl").with_script("litter", LITTER)
}

#[track_caller]
fn expect_all_ended(sandbox: &Sandbox, litters: usize) {
    let left = sandbox.processes("litter", litters * PER_LITTER);
    assert!(!left.iter().any(Process::is_running), "{left:?}");
}

#[test]
fn whatever_way_a_launch_ends_its_processes_end_too() {
    ["on", "off"].into_iter().for_each(processes_end_with_their_launch);
}

fn processes_end_with_their_launch(confined: &str) {
    let sandbox = sandbox();
    let tasks = [
        ("fails", "litter; exit 1"),
        ("crashes", "litter; kill -9 $$"),
        ("stopped", "litter; hold stopped"),
        ("succeeds", "litter; touch a.txt"),
    ];
    sandbox.start(
        "p",
        &(commands(&format!("parallel = 4\nsandbox = '{confined}'"), &tasks) + "gate = 'litter'\n"),
    );
    sandbox.wait_for_mark("stopped", 1);
    act(&sandbox, "stop p stopped");
    let states = "halted: fails failed, crashes failed, stopped stopped, succeeds done";
    sandbox.expect_at_rest("p", states);
    expect_all_ended(&sandbox, 5);
}

#[test]
fn they_are_ended_with_no_engine_running() {
    let sandbox = sandbox();
    sandbox.start("p", &commands("", &[("a", "litter; hold a")]));
    sandbox.wait_for_mark("a", 1);
    let launch = live_launch(&sandbox, "a");
    sandbox.kill_engine("KILL");
    assert!(sandbox.processes("litter", PER_LITTER).iter().all(Process::is_running));
    sandbox.release("a");
    sandbox.wait_until("its exit is recorded", || launch.exit().is_some());
    expect_all_ended(&sandbox, 1);
}

#[test]
fn the_servers_that_a_successful_agent_started_are_ended() {
    let (sandbox, model) = sandbox().with_claude();
    model.script("a", [vec![bash("litter"), commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &agents("", &["a"])).success();
    expect_all_ended(&sandbox, 1);
}

/// The real CLI heeds a stop, so a script stands in for one that does not.
#[test]
fn what_ignores_a_stop_is_shown_as_such_and_lives_until_force_quit() {
    let deaf_agent = "trap '' INT TERM; exec sleep 600";
    let (sandbox, _model) = sandbox().with_script("claude", deaf_agent).with_model();
    let file = commands("stall_after = '1s'", &[("asked", "litter; trap '' INT TERM; hold a")]);
    sandbox.start("p", &(file + "[[task]]\nid = 'stalled'\nbrief = 'Hang.'\n"));
    sandbox.wait_for_mark("a", 1);
    let pids = ["asked", "stalled"].map(|id| live_launch(&sandbox, id).pid().unwrap());
    act(&sandbox, "stop p asked");

    for id in ["asked", "stalled"] {
        let is_shown = || sandbox.task("p", id)["actions"] == json!(["force-quit"]);
        sandbox.wait_until("Force Quit is offered", is_shown);
    }
    sandbox.kill_engine("KILL");
    sandbox.expect_now("p", "running: asked running, stalled running");
    assert!(pids.into_iter().all(is_running));

    act(&sandbox, "stop p asked --force --yes");
    sandbox.expect_soon("p", "running: asked stopped, stalled running");
    expect_all_ended(&sandbox, 1);
    assert_eq!(pids.map(is_running), [false, true]);
    act(&sandbox, "stop p --force --yes");
    sandbox.expect_at_rest("p", "halted: asked stopped, stalled stopped");
    assert!(!is_running(pids[1]));
    assert_eq!(count_events(&sandbox, "stop_ignored"), 2);
}
