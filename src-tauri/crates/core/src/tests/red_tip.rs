use super::*;

fn on_red_base(scene: Scene) -> Scene {
    scene.set("gate", "check").manual("base").manual("gate").manual("tip").start().red()
}

/// `a` has the repair rounds, and `b` and `c` wait.
fn all_failed_once(scene: Scene) -> Scene {
    let scene = on_red_base(scene).finish_all("a b c").gating("a").red().gating("b").red().red();
    scene.expect("running: a running, b waiting, c waiting")
}

fn unrepaired(scene: Scene) -> Scene {
    all_failed_once(scene).finish("a").red().finish("a").red()
}

#[test]
fn one_agent_repairs_a_red_base_and_the_rest_go_on_once_it_is_green() {
    let scene = all_failed_once(piece("a, b, c")).finish("a").green();
    let scene = scene.green().green().expect("review: a done, b done, c done");
    scene.launches("a", &[2]).launches("b", &[1]).launches("c", &[1]);
}

#[test]
fn a_base_that_stays_red_is_one_need_that_names_it() {
    let scene = unrepaired(piece("a, b, c")).expect("halted: a failed, b waiting, c waiting");
    let needs = &scene.world.needs()[0].1;
    assert_eq!((needs.len(), &*needs[0].title), (1, "The base `main` fails the gate"));
    assert!(needs[0].reason.contains("boom") && needs[0].reason.contains("2 more tasks"));
}

#[test]
fn resume_checks_the_tip_again_and_a_skipped_repairer_hands_over() {
    let resumed = || unrepaired(piece("a, b, c")).steer(PieceCommand::Resume);
    resumed().green().expect("running: a landing, b landing, c landing");
    resumed().red().expect("halted: a failed, b waiting, c waiting");
    unrepaired(piece("a, b, c"))
        .act("a", TaskCommand::Skip)
        .expect("running: a skipped, b running, c waiting");
}

#[test]
fn under_skip_dependents_a_red_base_still_ends_in_review() {
    let scene = unrepaired(piece("a, b, c").set("on_failure", "skip-dependents"));
    let scene = scene.expect("review: a failed, b failed, c failed").launches("b", &[1]);
    assert!(scene.world.needs()[0].1[0].reason.contains("The base `main` fails"));
}

#[test]
fn commands_fail_as_one_need_and_land_once_another_task_mends_the_base() {
    let scene = on_red_base(piece("$a, $b, $fix")).finish_all("$a $b").red().red();
    let scene = scene.expect("running: $a failed, $b failed, $fix running");
    assert_eq!((scene.world.needs()[0].1.len(), scene.piece().needs_you_count()), (1, 1));
    scene.finish("$fix").green().green().green().expect("review: $a done, $b done, $fix done");
}

#[test]
fn nobody_is_blamed_for_what_was_accepted_by_hand() {
    let scene = piece("a, b").plain().set("gate", "check").manual("gate").manual("tip").start();
    let scene = scene.crash("a").act("a", TaskCommand::Complete).finish("b").red();
    assert_eq!(scene.piece().gate_activity(), Some(GateActivity::Tip));
    let scene = scene.red().gating("b").red();
    assert!(
        scene.task("b").failure().unwrap().reason().starts_with("The branch `reprise/night` fails")
    );
}
