//! Ending a command that follows a piece.

use reprise_testkit::{Run, Sandbox, signal};

use crate::{HELD, assert_says};

fn run_until_signalled(sandbox: &Sandbox, name: &str, options: &[&str]) -> Run {
    let file = sandbox.piece_file("p", HELD);
    let follower = sandbox.reprise_in_background(&[&["run", &file], options].concat());
    sandbox.wait_for_mark("a", 1);
    signal(follower.pid(), name);
    follower.finish()
}

#[test]
fn ctrl_c_only_stops_following_and_says_so() {
    let sandbox = Sandbox::new();
    let run = run_until_signalled(&sandbox, "INT", &[]).exits(130);
    assert_says(&run.stderr, &["The piece goes on"]);
    assert_says(&run.stdout, &["reprise wait p"]);
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn a_terminated_follower_leaves_the_piece_running() {
    let sandbox = Sandbox::new();
    run_until_signalled(&sandbox, "TERM", &[]).exits(143);
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn stop_on_exit_stops_the_piece_on_each_signal() {
    for (name, code) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let sandbox = Sandbox::new();
        let run = run_until_signalled(&sandbox, name, &["--stop-on-exit", "--json"]).exits(code);
        assert_eq!(run.json()["name"], "p");
        assert_eq!(
            sandbox.reprise(&["wait", "p", "--json"]).json()["tasks"][0]["state"],
            "stopped"
        );
    }
}

#[test]
fn stop_on_exit_covers_a_timeout() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", HELD);
    sandbox.reprise(&["run", &file, "--stop-on-exit", "--timeout", "100ms"]).exits(3);
    assert_eq!(sandbox.reprise(&["wait", "p", "--json"]).json()["tasks"][0]["state"], "stopped");
}
