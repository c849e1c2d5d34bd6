use super::*;
use crate::FailureKind::*;

fn nudge() -> TaskCommand {
    TaskCommand::Nudge { text: "Mind the docs.".into() }
}

fn circling(scene: Scene) -> Scene {
    scene.update("a", JobUpdate::Looping { seen: "It read one file 4 times.".into() })
}

fn read(scene: Scene) -> Scene {
    let id = scene.task("a").progress.inbox[0].id;
    scene.update("a", JobUpdate::Received(id))
}

#[test]
fn a_nudge_is_posted_to_a_live_agent_until_it_has_a_receipt() {
    let is_posted = |scene: &Scene| {
        scene.world.pending_effects().iter().any(|effect| matches!(effect, Effect::SendNotes(_)))
    };
    let scene = piece("a").start().act("a", nudge());
    assert!(is_posted(&scene));
    let scene = read(scene);
    assert!(!is_posted(&scene));
    scene.finish("a").expect("review: a done");
}

#[test]
fn a_nudge_waits_in_the_inbox_until_a_launch_has_read_it() {
    let scene = piece("x -> a").start().act("a", nudge()).finish("x").crash("a").act("a", RETRY);
    assert_eq!(scene.order("a").notes[0].text, "Mind the docs.");
    assert!(scene.finish("a").expect("review: x done, a done").task("a").progress.inbox.is_empty());
}

#[test]
fn a_nudge_that_came_too_late_is_not_lost() {
    piece("a")
        .start()
        .act("a", nudge())
        .finish("a")
        .launches("a", &[2])
        .finish("a")
        .expect("review: a done");
}

#[test]
fn a_loop_is_wrapped_up_and_handed_off_twice_and_never_done() {
    let mut scene = piece("a").start();
    for _ in 0..2 {
        scene = read(circling(circling(scene))).finish("a");
        assert!(matches!(scene.cue("a"), (Cue::Handoff { .. }, None)));
    }
    assert_eq!(scene.count("wrap_up_started"), 2);
    let scene = circling(scene).end("a", Outcome::Stopped).expect("halted: a failed");
    assert!(scene.task("a").failure().unwrap().is(Looping));
}

#[test]
fn a_wrap_up_that_fell_short_says_so() {
    let scene = read(circling(piece("a").manual("handoff").start())).end("a", Outcome::Stopped);
    assert!(
        matches!(&scene.job("a").work, Work::Handoff(order) if order.words.is_none() && order.commit_since.is_some())
    );
    let scene = scene.report(
        "a",
        JobReport::Finished(JobResult::Handoff(HandedOff {
            note: "Ours.".into(),
            shortfall: Some("No commit came.".into()),
        })),
    );
    assert!(
        scene.task("a").attempts[0].failure.as_ref().unwrap().reason().ends_with("No commit came.")
    );
}

#[test]
fn after_the_operators_wrap_up_the_task_is_stopped() {
    let start = || piece("a").start().act("a", TaskCommand::WrapUp);
    read(start()).finish("a").expect("halted: a stopped");
    start().finish("a").expect("halted: a stopped");
}

#[test]
fn a_loop_seen_as_the_turn_ends_is_wrapped_up_only_if_nothing_was_done() {
    circling(piece("a").start()).finish("a").expect("review: a done");
    let scene = circling(piece("a").manual("seal").start()).finish("a").report(
        "a",
        JobReport::Finished(JobResult::Seal(Sealed {
            changed: vec![],
            setup_overlaps: vec![],
            suspects: Vec::new(),
        })),
    );
    assert_eq!(scene.order("a").notes[0].kind, NoteKind::WrapUp);
    scene.finish("a").launches("a", &[2, 1]);
}

#[test]
fn without_ride_out_a_loop_is_stopped_and_goes_to_the_policy() {
    circling(piece("a").plain().start()).end("a", Outcome::Stopped).expect("halted: a failed");
}
