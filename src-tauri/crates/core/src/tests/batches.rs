use super::*;
use crate::FailureKind::*;

/// `first` holds the gate while the others finish.
fn queued(graph: &str, finished: &str) -> Scene {
    let scene = piece(&format!("first, {graph}")).plain().set("gate", "check").set("parallel", "8");
    scene.manual("gate").start().finish("first").finish_all(finished).green()
}

#[test]
fn waiting_tasks_are_gated_once_and_land_in_order_each_with_its_own_commit() {
    let scene = queued("a, b, c", "c a b").gating("c a b").green();
    let scene = scene.expect("review: first done, a done, b done, c done");
    let landed = |id| scene.task(id).progress.landed.clone().unwrap();
    assert_eq!(landed("a").before, Some(landed("c").commit));
    assert_eq!(scene.piece().record().landed_tip, Some(landed("b").commit));
}

#[test]
fn whichever_task_is_bad_only_it_is_blamed_and_only_a_lone_gate_runs_twice() {
    let ids = ["a", "b", "c", "d", "e", "f", "g"];
    for bad in ids {
        let (mut scene, mut runs) = (queued(&ids.join(", "), &ids.join(" ")), Vec::new());
        while !scene.batch().is_empty() {
            runs.push(scene.batch());
            scene = if scene.batch().contains(&bad.into()) { scene.red() } else { scene.green() };
        }
        assert!(ids.iter().all(|id| scene.task(id).is_done() == (*id != bad)), "{bad}");
        assert!(scene.task(bad).failure().unwrap().is(GateFailed));
        assert!(
            runs.len() <= 6 && runs.windows(2).all(|two| two[0] != two[1] || two[0].len() == 1)
        );
    }
}

#[test]
fn a_batch_that_failed_by_chance_lands_whole_and_says_so() {
    let scene = queued("a, b", "a b").red().gating("a").green().gating("b").green();
    let flaky = |id| scene.task(id).progress.cautions.passed_second_run;
    assert!(scene.piece().has_succeeded() && !flaky("a") && flaky("b"));
}

#[test]
fn tasks_with_different_gates_are_not_mixed() {
    let scene =
        piece("first, a, b, c").set("gate", "check").with("b", |it| it.gate = Some("own".into()));
    let scene = scene.manual("gate").start().finish_all("first a b c");
    scene.green().gating("a c").green().gating("b");
}

#[test]
fn a_task_that_does_not_go_on_top_of_the_others_waits_for_the_next_batch() {
    let scene = piece("first, a, b, c").set("gate", "check").manual("gate").start();
    let scene = scene.finish_all("first a b c").manual("checkout").green();
    let stacked = vec![None, Some("c".into())];
    let report = JobReport::Finished(JobResult::CheckOut(CheckedOut {
        commit: "a".into(),
        stacked,
        needs_setup: true,
        is_fresh: false,
    }));
    scene.gate_says(report).gating("a c").doing("c", "gate").green().gating("b");
}

#[test]
fn stopping_one_task_ends_its_batch_and_the_others_go_on_without_it() {
    let scene = queued("a, b, c", "a b c").act("b", TaskCommand::Stop);
    assert!(scene.job("a").stop.is_some());
    scene.green().gating("a c").green().expect("halted: first done, a done, b stopped, c done");
}

#[test]
fn a_stop_while_the_branch_moves_takes_back_nothing_that_landed() {
    let moving = || queued("a, b", "a b").manual("land").green().act("b", TaskCommand::Stop);
    moving().succeed("a").expect("review: first done, a done, b done");
    moving()
        .report("a", JobReport::Finished(JobResult::Land(LandResult::TipMoved)))
        .expect("running: first done, a landing, b stopped");
}

#[test]
fn the_breaker_trips_while_tasks_wait_to_land() {
    let mut scene = queued("a, b, c, d", "a b c d");
    while scene.count("task_failed") < 3 {
        scene = scene.red();
    }
    assert_eq!(scene.count("breaker_tripped"), 1);
}
