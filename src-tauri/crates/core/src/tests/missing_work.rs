use super::*;

impl Scene {
    pub(super) fn lose(self, tasks: &[&str]) -> Self {
        let landed_tip = self.piece().record().landed_tip.clone().unwrap();
        let tasks = tasks.iter().map(|id| id.to_string()).collect();
        self.observe(Observation::WorkMissing { landed_tip, tasks })
    }
}

fn lost() -> Scene {
    piece("a, b, c -> d").start().finish_all("a b").lose(&["a", "b"]).finish("c")
}

#[test]
fn nothing_lands_or_starts_until_the_missing_work_is_back() {
    let scene = lost().expect("paused: a done, b done, c landing, d pending");
    assert_eq!(scene.world.needs()[0].1[0].button, "Land Again");
    let scene = scene.manual("land").steer(PieceCommand::Resume).doing("c", "nothing");
    assert_eq!(
        scene.task("land-again").merges(),
        scene.task("b").progress.landed.as_ref().map(|it| &*it.commit)
    );
    let scene = scene.succeed("land-again").succeed("c");
    scene.expect("running: a done, b done, c done, d running, land-again done");
}

#[test]
fn a_branch_that_is_put_back_by_hand_goes_on_by_itself() {
    lost().lose(&[]).expect("running: a done, b done, c done, d running");
}

#[test]
fn work_that_is_given_up_counts_as_left_out() {
    let scene = lost().offers("a", "again").act("b", TaskCommand::Skip).act("a", TaskCommand::Skip);
    scene.expect("running: a skipped, b skipped, c done, d running");
    lost()
        .steer(PieceCommand::Advance)
        .expect("review: a skipped, b skipped, c skipped, d skipped");
}
