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

#[test]
fn a_full_disk_offers_resume_also_while_the_work_is_being_landed_again() {
    let scene = lost().manual("seal").steer(PieceCommand::Resume).doing("land-again", "seal");
    let scene = scene.observe(Observation::DiskFull { cause: "No room.".into() });
    assert_eq!(scene.piece().actions(scene.world.holds())[0], crate::PieceAction::Resume);
}

#[test]
fn the_task_that_lands_it_again_cannot_be_given_needs() {
    let scene = piece("a, b").set("parallel", "1").start().finish("a").lose(&["a"]);
    let mut scene = scene.steer(PieceCommand::Resume).doing("land-again", "nothing");
    let task = TaskSpec { needs: vec!["b".into()], ..(*scene.task("land-again").spec).clone() };
    let edit = Input::Edit { piece: scene.id, edit: crate::TaskEdit::Replace { task } };
    let refusal = scene.send(edit).unwrap_err();
    assert!(refusal.message.contains("cannot need one"), "{refusal}");
}
