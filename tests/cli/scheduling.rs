//! Which tasks start, and when.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, piece};

#[test]
fn no_more_than_parallel_run_at_once_and_the_limit_can_be_raised_live() {
    let sandbox = Sandbox::new();
    piece().flow("parallel", 2).held("a").held("b").held("c").held("d").start(&sandbox);
    sandbox.expect_soon(P, "running: a running, b running, c pending, d pending");
    sandbox.release("b");
    sandbox.expect_soon(P, "running: a running, b done, c running, d pending");
    act(&sandbox, "config p parallel=3");
    sandbox.expect_soon(P, "running: a running, b done, c running, d running");
}

#[test]
fn ready_tasks_start_in_file_order() {
    let sandbox = Sandbox::new();
    let ids = ["z", "m", "a", "q"];
    let note = "mark order $REPRISE_TASK";
    let piece = ids.iter().fold(piece().flow("parallel", 1), |piece, id| piece.task(id, note));
    piece.run(&sandbox).success();
    assert_eq!(sandbox.marks("order"), ids);
}

#[test]
fn tasks_that_touch_the_same_paths_take_turns() {
    let sandbox = Sandbox::new();
    piece()
        .held("a")
        .with("touches", ["src/**"])
        .task("b", "cat a.txt")
        .with("touches", ["src/main.rs"])
        .writer("c")
        .with("touches", ["docs/**"])
        .start(&sandbox);
    sandbox.expect_soon(P, "running: a running, b pending, c done");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done, c done");
}

#[test]
fn a_task_marked_done_never_runs_and_frees_its_dependents() {
    let sandbox = Sandbox::new();
    let piece = piece().writer("a").with("done", true).writer("b").needs("a");
    piece.run(&sandbox).success();
    assert_eq!(sandbox.landed_files(P), ["README.md", "b.txt"]);
}

#[test]
fn a_slow_gate_delays_no_start_and_no_piece_without_a_gate() {
    let sandbox = Sandbox::new();
    let two = piece().flow("parallel", 2).writer("a").with("gate", "hold gate");
    two.held("b").held("c").start(&sandbox);
    sandbox.wait_for_mark("gate", 1);
    sandbox.expect_soon(P, "running: a landing, b running, c running");
    piece().named("other").writer("d").run(&sandbox).success();
}

#[test]
fn the_apps_limit_caps_all_pieces_together() {
    let sandbox = Sandbox::new();
    act(&sandbox, "config --app max_agents=2");
    piece().held("a").start(&sandbox);
    piece().named("other").held("b").held("c").start(&sandbox);
    sandbox.expect_soon("other", "running: b running, c pending");
    sandbox.release("a");
    sandbox.expect_soon("other", "running: b running, c running");
}

#[test]
fn wait_gives_up_after_its_timeout_and_the_piece_goes_on() {
    let sandbox = Sandbox::new();
    piece().held("a").start(&sandbox);
    sandbox.reprise(&["wait", P, "--timeout", "100ms"]).exits(3);
    sandbox.release("a");
    sandbox.reprise(&["wait", P]).success();
}
