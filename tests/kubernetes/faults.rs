//! Pods that are lost, and an engine that is.

use std::fs;

use reprise_testkit::claude::{bash, commit, say};
use serde_json::json;

use crate::namespace::{HOLD, Namespace, agent_task, command_task, hold};

/// Starts an agent that commits one file, leaves another uncommitted, and is then held.
fn start_half_done(cluster: &Namespace) -> String {
    let first = vec![
        commit("first.txt"),
        bash(&format!("echo draft > draft.txt; {HOLD}")),
        commit("late.txt"),
        say("Done."),
    ];
    cluster.model.script("half", [first, vec![commit("second.txt"), say("Done at last.")]]);
    cluster.start("p", &agent_task("a", "half"));
    cluster.held_pod("a")
}

#[track_caller]
fn expect_resumed(cluster: &Namespace, cause: &str) {
    cluster.expect_at_rest("p", "review: a done");
    let recoveries = cluster.events("p", "task_recovering");
    assert!(recoveries.len() == 1 && recoveries[0].contains(cause), "{recoveries:?}");
    assert_eq!(cluster.task("p", "a")["attempts"].as_array().unwrap().len(), 1);
    assert_eq!(cluster.landed_files("p"), ["README.md", "draft.txt", "first.txt", "second.txt"]);
    assert_eq!(
        cluster.git(&["log", "--format=%s", "main..reprise/p"]).trim(),
        "Add second.txt\nAdd first.txt"
    );
    cluster.model.last_request("half").expect(&["Add first.txt"]);
    assert_eq!(cluster.seen(|it| it.pods.len()), 2);
    cluster.expect_clean();
}

pub fn a_deleted_pod_loses_nothing() {
    let cluster = Namespace::new();
    let pod = start_half_done(&cluster);
    cluster.kubectl(&["delete", "pod", &pod, "--wait=false"]).success();
    expect_resumed(&cluster, "Its Pod was deleted.");
}

pub fn an_evicted_pod_loses_nothing() {
    let cluster = Namespace::new();
    cluster.evict(&start_half_done(&cluster));
    expect_resumed(&cluster, "Its Pod was evicted.");
}

pub fn a_pod_that_vanishes_keeps_its_last_copy_and_is_not_called_done() {
    let cluster = Namespace::new();
    let pod = start_half_done(&cluster);
    let worktree = cluster.task("p", "a")["worktree"].as_str().unwrap().to_owned();
    cluster
        .wait_until("the draft is copied", || fs::exists(format!("{worktree}/draft.txt")).unwrap());
    cluster.api.set_cut(true);
    cluster.release(&pod);
    cluster.wait_until("the agent has finished", || cluster.model.requests("half").len() == 4);
    cluster.kubectl(&["delete", "pod", &pod, "--grace-period=1"]).success();
    cluster.api.set_cut(false);
    expect_resumed(&cluster, "Its Pod was deleted.");
}

pub fn a_pod_that_runs_out_of_memory_says_so() {
    let cluster = Namespace::new();
    let small =
        cluster.template("small", |it| it["resources"] = json!({"limits": {"memory": "150Mi"}}));
    let tasks = command_task("a", "tail /dev/zero")
        + &command_task("b", "echo b > b.txt")
        + "gate = 'tail /dev/zero'\n";
    cluster.start("p", &format!("[flow]\nkubernetes_template = '{small}'\n{tasks}"));
    let status = cluster.expect_at_rest("p", "halted: a failed, b failed");
    for (at, kind) in ["out_of_memory", "gate_failed"].into_iter().enumerate() {
        let failure = &status["tasks"][at]["failure"];
        assert!(
            failure["kind"] == kind
                && failure["reason"].as_str().unwrap().contains("ran out of memory"),
            "{failure}"
        );
    }
    cluster.expect_clean();
}

pub fn a_halted_piece_keeps_no_pod_for_its_gate() {
    let cluster = Namespace::new();
    cluster.start(
        "p",
        &format!("[flow]\ngate = 'test ! -e a.txt'\n{}", command_task("a", "echo > a.txt")),
    );
    cluster.expect_at_rest("p", "halted: a failed");
    assert_eq!(cluster.seen(|it| it.pods.iter().filter(|pod| pod.contains("-gate-")).count()), 1);
    cluster.expect_clean();
}

pub fn a_lost_gate_runs_again() {
    let cluster = Namespace::new();
    let task = command_task("a", "echo a > a.txt");
    cluster.start("p", &format!("[flow]\ngate = 'test ! -e a.txt || {{ {HOLD}; }}'\n{task}"));
    cluster.evict(&cluster.held_pod("gate"));
    cluster.wait_until("the cause is told", || {
        cluster.events("p", "worktree_remark").iter().any(|it| it.contains("Its Pod was evicted."))
    });
    while cluster.status("p")["at_rest"] != true {
        cluster
            .seen(|it| it.pods.clone())
            .iter()
            .filter(|pod| pod.contains("-gate-"))
            .for_each(|pod| cluster.release(pod));
    }
    cluster.expect_now("p", "review: a done");
    assert_eq!(cluster.events("p", "gate_failed"), [""; 0]);
    cluster.expect_clean();
}

pub fn a_new_engine_adopts_the_jobs_of_one_that_was_killed() {
    let cluster = Namespace::new();
    for id in ["a", "b"] {
        cluster.model.script(id, [vec![hold(), commit(&format!("{id}.txt")), say("Done.")]]);
    }
    cluster.start("p", &(agent_task("a", "a") + &agent_task("b", "b")));
    // These kills come while the Jobs are made and the files are sent.
    for pods in 0..2 {
        cluster.wait_until("another Pod runs", || cluster.seen(|it| it.pods.len()) >= pods);
        cluster.crash_engine();
    }
    let pods = ["a", "b"].map(|id| cluster.held_pod(id));
    let before = cluster.seen(|it| it.pods.len());
    cluster.crash_engine();
    cluster.release(&pods[0]);
    cluster.expect_soon("p", "running: a done, b running");
    cluster.reprise(&["engine", "stop"]).success();
    cluster.release(&pods[1]);
    cluster
        .wait_until("the agent finishes with no engine", || cluster.model.requests("b").len() == 3);
    cluster.reprise(&["engine", "start"]).success();
    cluster.expect_at_rest("p", "review: a done, b done");
    assert!(
        cluster
            .events("p", "engine_took_over")
            .iter()
            .any(|it| it.contains("adopts 2 live launches"))
    );
    assert_eq!(["a", "b"].map(|id| cluster.model.requests(id).len()), [3, 3]);
    assert_eq!(cluster.git(&["rev-list", "--count", "main..reprise/p"]).trim(), "2");
    assert_eq!(cluster.seen(|it| it.pods.len()), before);
    cluster.expect_clean();
}
