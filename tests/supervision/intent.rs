//! The operator's intent wins over whatever happens at the same time.

use reprise_testkit::{Sandbox, is_running, keeper_of, signal};
use serde_json::Value;

use crate::piece::{EAGER, act, agents, commands, kill, launches, live_launch};

#[test]
fn a_stop_that_looks_like_a_crash_is_a_stop_with_or_without_an_engine() {
    for engine_dies in [false, true] {
        let sandbox = Sandbox::new().with_pasta();
        let dies_by = |way: &str| format!("trap 'hold dying; {way}' INT; hold ready");
        let ways = ["exit 1", "kill -9 $$", "kill -9 $$"].map(dies_by);
        let tasks = [("exits", &*ways[0]), ("killed", &*ways[1]), ("lost", &*ways[2])];
        sandbox.start("p", &commands(&format!("{EAGER}\nparallel = 3"), &tasks));
        sandbox.wait_for_mark("ready", 3);
        let live = tasks.map(|(id, _)| live_launch(&sandbox, id).pid().unwrap());
        let client = sandbox.reprise_in_background(&["stop", "p"]);
        sandbox.wait_for_mark("dying", 3);
        drop(client);
        signal(keeper_of(&live_launch(&sandbox, "lost")), "KILL");
        if engine_dies {
            sandbox.kill_engine("KILL");
        }
        sandbox.release("dying");
        sandbox.wait_until("all are gone", || !live.into_iter().any(is_running));

        let states = "halted: exits stopped, killed stopped, lost stopped";
        for task in sandbox.expect_at_rest("p", states)["tasks"].as_array().unwrap() {
            assert!(task["failure"].is_null(), "{task:#}");
        }
        sandbox.kill_engine("KILL");
        sandbox.expect_at_rest("p", states);
        assert_eq!(sandbox.marks("ready").len(), 3);
    }
}

#[test]
fn a_death_during_a_drain_is_not_retried_and_nothing_starts_until_resume() {
    let sandbox = Sandbox::new().with_pasta();
    let tasks =
        ["crashed", "lost", "lands", "queued"].map(|id| (id, "hold all; touch $REPRISE_TASK"));
    sandbox.start("p", &commands(&format!("{EAGER}\nparallel = 3"), &tasks));
    sandbox.wait_for_mark("all", 3);
    let [crashed, lost] = ["crashed", "lost"].map(|id| live_launch(&sandbox, id));
    act(&sandbox, "drain p");
    kill(&sandbox, &crashed, "child");
    kill(&sandbox, &lost, "keeper");
    kill(&sandbox, &lost, "child");
    sandbox.kill_engine("KILL");
    sandbox.release("all");

    assert_eq!(sandbox.reprise(&["wait", "p", "--json"]).exits(1).json()["state"], "paused");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "lands"]);
    assert_eq!(sandbox.marks("all").len(), 3);
    act(&sandbox, "resume p");
    sandbox.expect_at_rest("p", "halted: crashed failed, lost done, lands done, queued done");
}

#[test]
fn a_pause_during_setup_keeps_the_task_from_starting_and_spends_nothing() {
    let sandbox = Sandbox::new().with_pasta();
    let flow = "setup = '[ -z \"$REPRISE_TASK\" ] || hold setup'";
    sandbox.start("p", &commands(flow, &[("a", "mark a")]));
    sandbox.wait_for_mark("setup", 1);
    act(&sandbox, "pause p");
    sandbox.release("setup");
    sandbox.expect_at_rest("p", "paused: a pending");
    assert_eq!(sandbox.marks("a").len(), 0);

    act(&sandbox, "resume p");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [1]);
}

#[test]
fn whenever_a_pause_comes_no_task_that_was_pending_starts_after_it() {
    let sandbox = Sandbox::new().with_pasta();
    let ids = ["a", "b", "c", "d", "e", "f"];
    sandbox.start("p", &commands("parallel = 1", &ids.map(|id| (id, "mark $REPRISE_TASK"))));
    for id in ids {
        sandbox.wait_for_mark(id, 1);
        // The piece may have finished meanwhile, and then refuses.
        let pause = sandbox.reprise(&["pause", "p", "--json"]);
        if pause.code != 0 {
            pause.refused("not_offered");
            break;
        }
        sandbox.reprise(&["wait", "p"]);
        for task in pause.json()["tasks"].as_array().unwrap() {
            let starts = sandbox.marks(task["id"].as_str().unwrap()).len();
            assert!(task["state"] != "pending" || starts == 0, "{task:#}");
        }
        sandbox.reprise(&["resume", "p"]);
    }
    sandbox.reprise(&["wait", "p"]).success();
    assert_eq!(ids.map(|id| sandbox.marks(id).len()), [1; 6]);
}

/// A script stands in for the CLI, since only its starts matter.
#[test]
fn a_pause_holds_back_the_agents_that_wait_for_their_turn_to_start() {
    let (sandbox, _model) = Sandbox::new()
        .with_pasta()
        .with_script("claude", "mark started; exec sleep 600")
        .with_model();
    let ids = ["a", "b", "c", "d", "e", "f", "g", "h"];
    sandbox.start("p", &agents("parallel = 8", &ids));
    sandbox.wait_for_mark("started", 1);
    let running = |status: Value| {
        status["tasks"].as_array().unwrap().iter().filter(|task| task["pid"].is_u64()).count()
    };
    let at_the_pause = running(act(&sandbox, "pause p"));
    let is_settled = |task: &Value| task["pid"].is_u64() || task["stage"] == "Starts on resume";
    sandbox.wait_until("each runs or is put back", || {
        sandbox.status("p")["tasks"].as_array().unwrap().iter().all(is_settled)
    });
    assert_eq!(running(sandbox.status("p")), at_the_pause);

    act(&sandbox, "resume p");
    sandbox.wait_until("all run", || running(sandbox.status("p")) == ids.len());
    assert!(
        sandbox.status("p")["tasks"].as_array().unwrap().iter().all(|task| launches(task) == [1])
    );
}
