use super::*;
use crate::FailureKind::*;

fn costing(scene: Scene, id: &str, outcome: Outcome, usd: f64) -> Scene {
    scene.end_with(id, outcome, |ending| ending.cost_usd = Some(usd))
}

fn allowance(scene: &Scene, id: &str) -> f64 {
    scene.order(id).allowance.unwrap().usd
}

#[test]
fn a_tasks_cap_spans_its_attempts_and_ends_with_a_quarter_more() {
    let scene = piece("a").set("task_budget_usd", "4").set("on_failure", "auto-retry").start();
    let scene = costing(scene, "a", failed(Crashed), 1.5).wait(15);
    assert_eq!(allowance(&scene, "a"), 2.5);
    let scene = costing(scene, "a", failed(Budget), 2.75);
    assert_eq!(allowance(&scene, "a"), 1.0);
    costing(scene, "a", failed(Budget), 4.0).expect("halted: a failed");
}

#[test]
fn a_launch_that_died_uncounted_costs_its_estimate() {
    let scene =
        piece("a").start().end_with("a", failed(Crashed), |ending| ending.estimated_usd = 0.5);
    assert_eq!(costing(scene.act("a", CONTINUE), "a", finished(), 0.25).piece().cost_usd(), 0.75);
}

#[test]
fn the_pieces_cap_counts_running_agents_and_interrupts_them_without_failing() {
    let scene = piece("a, b, $c")
        .set("piece_budget_usd", "3")
        .start()
        .update("a", JobUpdate::Spent { usd: 2.0 });
    let scene = scene
        .update("b", JobUpdate::Spent { usd: 1.0 })
        .expect("paused: a running, b running, $c running");
    assert_eq!((scene.job("a").stop.is_some(), scene.job("$c").stop.is_some()), (true, false));
    let mut scene =
        costing(costing(scene, "a", Outcome::Stopped, 2.0), "b", finished(), 1.25).finish("$c");
    let resume = Input::Steer { piece: scene.id, command: PieceCommand::Resume };
    assert_eq!(scene.send(resume).unwrap_err().code, Code::BudgetSpent);
    scene.configure(SettingsOf::Piece(scene.id), &[("piece_budget_usd", "5")]).unwrap();
    let scene = scene
        .expect("paused: a pending, b done, $c done")
        .steer(PieceCommand::Resume)
        .launches("a", &[2]);
    assert_eq!(allowance(&scene, "a"), 1.75);
}

#[test]
fn a_cli_that_stops_at_the_pieces_cap_pauses_the_piece_unless_the_cap_was_raised() {
    let start = || piece("a").set("piece_budget_usd", "1").start();
    costing(start(), "a", failed(Budget), 1.5).expect("paused: a pending");
    let mut raised = start();
    raised.configure(SettingsOf::Piece(raised.id), &[("piece_budget_usd", "9")]).unwrap();
    costing(raised, "a", failed(Budget), 1.5).expect("running: a running");
}

#[test]
fn a_piece_that_finishes_over_its_cap_reaches_review() {
    costing(piece("a").set("piece_budget_usd", "1").start(), "a", finished(), 2.0)
        .expect("review: a done");
}
