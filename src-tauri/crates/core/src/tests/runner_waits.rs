use super::*;
use crate::RunnerTrouble::{self, *};
use crate::RunnerWait;

fn waits(trouble: RunnerTrouble, needs_person: bool) -> JobUpdate {
    JobUpdate::RunnerWait(Some(RunnerWait { trouble, detail: "So it says.".into(), needs_person }))
}

fn notices(scene: &Scene) -> Vec<String> {
    scene.world.notice_items(scene.now.wall).into_iter().map(|item| item.title).collect()
}

#[test]
fn many_pods_with_one_trouble_hold_the_runner_with_one_notice() {
    let mut scene = piece("a, b, c, d").set("parallel", "3").start();
    for id in ["a", "b", "a", "b"] {
        scene = scene.update(id, waits(ImageMissing, true));
    }
    scene = scene
        .finish("c")
        .update("b", JobUpdate::RunnerWait(None))
        .expect("running: a running, b running, c done, d pending");
    assert_eq!(
        (scene.count("runner_held"), notices(&scene)),
        (1, vec!["The image is missing".to_owned()])
    );
    scene = scene
        .update("a", JobUpdate::RunnerWait(None))
        .expect("running: a running, b running, c done, d running");
    assert_eq!((scene.count("runner_released"), notices(&scene)), (1, vec![]));
}

#[test]
fn a_queue_for_room_holds_nothing_and_an_outage_asks_for_nobody() {
    let scene =
        piece("a, b, c, d").set("parallel", "2").start().update("a", waits(Unschedulable, false));
    let scene = scene.finish("b").expect("running: a running, b done, c running, d pending");
    assert_eq!(scene.count("runner_held"), 0);
    let scene = scene
        .update("c", waits(Unreachable, false))
        .finish("a")
        .expect("running: a done, b done, c running, d pending");
    assert_eq!((scene.count("runner_held"), notices(&scene)), (1, vec![]));
    scene.finish("c").expect("running: a done, b done, c done, d running");
}
