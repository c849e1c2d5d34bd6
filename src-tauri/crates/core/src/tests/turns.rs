use super::*;
use crate::{Observation, TurnRequest};

impl Scene {
    fn queue(&mut self, at: &str, after: &str) -> Result<(), Refusal> {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        self.send(Input::Queue {
            piece: self.id,
            turn: TurnRequest { at: given(at), after: given(after) },
        })
    }

    fn queued(mut self, name: &str, at: &str, after: &str) -> Self {
        self.spec = spec(name, "x");
        let mut scene = self.draft();
        scene.queue(at, after).unwrap();
        let (piece, branch) = (scene.id, format!("reprise/{name}"));
        scene
            .send(Input::Start {
                piece,
                branch,
                base_name: "main".into(),
                base_commit: "base".into(),
            })
            .unwrap();
        scene
    }

    fn base(&self) -> &str {
        &self.piece().record().start.as_ref().unwrap().base_name
    }
}

#[test]
fn a_piece_with_a_time_is_running_and_starts_nothing_before_it() {
    let scene = piece("a").queued("later", "2h", "").wait(7199).expect("running: x pending");
    assert!(scene.world.has_work());
    scene.wait(1).expect("running: x running");
}

#[test]
fn a_piece_builds_on_the_one_before_once_that_has_every_task_done() {
    let scene = piece("a")
        .plain()
        .start()
        .queued("second", "", "night")
        .turn_to("night")
        .crash("a")
        .turn_to("second");
    let obstacle = scene.world.obstacle(scene.piece()).unwrap();
    assert_eq!(
        (&*obstacle.reason, obstacle.is_stuck),
        ("It comes after `night`, which has halted.", true)
    );
    assert!(!scene.world.has_work());
    let scene = scene
        .turn_to("night")
        .act("a", RETRY)
        .finish("a")
        .turn_to("second")
        .expect("running: x running");
    assert_eq!(scene.base(), "reprise/night");
    let scene = scene
        .turn_to("night")
        .observe(Observation::Merged { into: "main".into() })
        .turn_to("second");
    assert_eq!(scene.base(), "main");
}

#[test]
fn a_skipped_task_keeps_the_next_piece_waiting_until_a_person_starts_it() {
    let scene = piece("a, b").plain().start().queued("second", "", "night").turn_to("night");
    let mut scene = scene
        .finish("a")
        .crash("b")
        .act("b", TaskCommand::Skip)
        .turn_to("second")
        .expect("running: x pending");
    scene.queue("", "").unwrap();
    assert_eq!(scene.expect("running: x running").base(), "reprise/night");
}

#[test]
fn a_cycle_an_unknown_piece_and_an_unreadable_time_are_refused() {
    let mut scene =
        piece("a").queued("first", "2h", "").queued("second", "", "first").turn_to("first");
    for (at, after, message) in [
        ("", "second", "That would make a cycle: `first` after `second` after `first`."),
        ("", "first", "`first` cannot come after itself."),
        ("tonight", "", "`tonight` is no time that Reprise can read."),
        ("25:00", "", "`25:00` is no time that Reprise can read."),
    ] {
        assert_eq!(scene.queue(at, after).unwrap_err().message, message);
    }
    assert_eq!(scene.queue("", "third").unwrap_err().code, Code::UnknownPiece);
}
