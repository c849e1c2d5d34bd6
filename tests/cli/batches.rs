//! Tasks that wait to land share a run of the gate.

use reprise_testkit::Sandbox;

use crate::piece::{P, Piece, act, attempt, expect_failure, piece};

/// The check of the base passes at once. The opener's gate then keeps the others in the queue.
const GATE: &str = r#"[ ! -e opener.txt ] || hold queue; mark gate $(ls); [ ! -e bad ]"#;

/// Returns once `count` tasks wait behind the opener. The task `bad` breaks the gate.
fn queue_up(sandbox: &Sandbox, piece: Piece, count: usize, bad: Option<usize>) {
    act(sandbox, "config --app max_agents=32");
    let task = |piece: Piece, at: usize| {
        let more = if bad == Some(at) { "touch bad" } else { "" };
        piece.task(&format!("t{at}"), &format!("hold work; echo {at} > t{at}.txt; {more}"))
    };
    let piece = piece.flow("gate", GATE).flow("parallel", 17).writer("opener");
    (0..count).fold(piece, task).start(sandbox);
    sandbox.wait_for_mark("queue", 1);
    sandbox.release("work");
    sandbox.wait_until("they all wait", || {
        let status = sandbox.status(P);
        let tasks = status["tasks"].as_array().unwrap().iter();
        tasks.filter(|task| task["stage"] == "Queued to land").count() == count
    });
}

fn gate_runs_with_queued_work(sandbox: &Sandbox) -> usize {
    sandbox.marks("gate").iter().filter(|files| files.contains(" t")).count()
}

#[test]
fn sixteen_tasks_land_in_one_run_and_each_keeps_its_own_commit() {
    let sandbox = Sandbox::new();
    queue_up(&sandbox, piece(), 16, None);
    sandbox.release("queue");
    sandbox.reprise(&["wait", P]).success();
    assert_eq!(gate_runs_with_queued_work(&sandbox), 1);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "17");
    for id in ["t0", "t7", "t15"] {
        let files =
            attempt(&sandbox, &format!("review p --task {id}")).success().json()["files"].take();
        assert_eq!(
            (files[0]["path"].as_str(), files[1].is_null()),
            (Some(&*format!("{id}.txt")), true)
        );
    }
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    let review = attempt(&sandbox, "review p").success().json();
    assert_eq!(
        (&review["gate"]["covers_tip"], &review["final_check"]["state"]),
        (&true.into(), &"passed".into())
    );
    let timeline = sandbox.reprise(&["timeline", P]).success().stdout;
    assert!(timeline.contains("The gate passes for `t"), "{timeline}");
}

#[test]
fn one_bad_task_of_sixteen_is_the_only_one_blamed() {
    let sandbox = Sandbox::new();
    queue_up(&sandbox, piece(), 16, Some(11));
    sandbox.release("queue");
    let status = sandbox.reprise(&["wait", P, "--json"]).exits(1).json();
    let unlanded = status["tasks"].as_array().unwrap().iter().filter(|it| it["state"] != "done");
    assert_eq!(Vec::from_iter(unlanded.map(|task| &task["id"])), ["t11"]);
    expect_failure(&sandbox, "t11", Some("gate_failed"), &[]);
    assert!(gate_runs_with_queued_work(&sandbox) <= 10, "{:#?}", sandbox.marks("gate"));
    assert_eq!(sandbox.landed_files(P).len(), 17);
}

#[test]
fn batch_sets_how_many_share_a_run() {
    for (batch, runs) in [(1, 4), (3, 2)] {
        let sandbox = Sandbox::new();
        queue_up(&sandbox, piece().flow("batch", batch), 4, None);
        sandbox.release("queue");
        sandbox.reprise(&["wait", P]).success();
        assert_eq!(gate_runs_with_queued_work(&sandbox), runs);
    }
}

#[test]
fn a_task_that_is_stopped_in_the_queue_does_not_land_with_the_others() {
    let sandbox = Sandbox::new();
    queue_up(&sandbox, piece(), 3, None);
    act(&sandbox, "stop p t1");
    sandbox.release("queue");
    sandbox.expect_at_rest(P, "halted: opener done, t0 done, t1 stopped, t2 done");
    assert_eq!(sandbox.landed(P, "t1.txt"), None);
}

#[test]
fn with_one_at_a_time_each_task_builds_on_the_one_before() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("parallel", 1).flow("gate", "true");
    piece
        .task("a", "echo a >> log")
        .task("b", "echo b >> log")
        .ends(&sandbox, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "log").unwrap(), "a\nb");
}

/// A folder that only one process can make stands for a fixed port.
#[test]
fn no_two_gates_of_a_project_overlap() {
    let sandbox = Sandbox::new();
    let gate = r#"mkdir "$SHARED/port" || mark clash; hold port; git fsck; rmdir "$SHARED/port""#;
    let of = |name| piece().named(name).flow("gate", gate).writer("a").writer("b");
    of(P).start(&sandbox);
    sandbox.wait_for_mark("port", 1);
    of("q").start(&sandbox);
    sandbox.wait_until("the second piece waits", || {
        sandbox.task("q", "a")["stage"] == "Waits for the gate of p"
    });
    sandbox.release("port");
    for name in [P, "q"] {
        sandbox.expect_at_rest(name, "review: a done, b done");
    }
    assert!(sandbox.marks("clash").is_empty());
}

#[test]
fn review_and_the_pull_request_say_when_only_a_second_run_passed() {
    let sandbox = Sandbox::new();
    let gate = r#"[ ! -e a.txt ] || ! mkdir "$SHARED/flaked""#;
    piece().flow("gate", gate).writer("a").ends(&sandbox, "review: a done");
    for command in [&["review", P][..], &["pr", P, "--print"]] {
        let shown = sandbox.reprise(command).success().stdout;
        assert!(shown.contains("only on its second run"), "{shown}");
    }
}
