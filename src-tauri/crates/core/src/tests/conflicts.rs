use super::*;
use crate::FailureKind::*;

fn scene(graph: &str) -> Scene {
    piece(graph).set("repair_rounds", "1").manual("seal").manual("rebase").start()
}

impl Scene {
    fn change(self, id: &str, path: &str) -> Self {
        let object = Some(self.task(id).attempts[0].launches().to_string());
        let changed = vec![ChangedPath { path: path.into(), object }];
        self.finish(id).report(
            id,
            JobReport::Finished(JobResult::Seal(Sealed {
                changed,
                setup_overlaps: vec![],
                suspects: Vec::new(),
            })),
        )
    }

    fn conflict(self, id: &str, base: &str) -> Self {
        let failure = Failure::new(Conflict, "In log.");
        self.report(
            id,
            JobReport::Finished(JobResult::Rebase(RebaseResult::Conflicted {
                failure,
                base: base.into(),
                paths: vec!["log".into()],
            })),
        )
    }

    fn rebased(self, id: &str) -> Self {
        self.report(
            id,
            JobReport::Finished(JobResult::Rebase(RebaseResult::Rebased(LandOrder {
                tip: "tip".into(),
                commit: id.into(),
            }))),
        )
    }
}

#[test]
fn tasks_in_the_same_files_wait_for_the_one_being_resolved_and_others_pass() {
    let scene = scene("a, b, c").change("a", "log").change("b", "log").change("c", "other");
    let scene = scene.conflict("a", "1").doing("b", "nothing").rebased("c");
    let scene = scene.expect("running: a running, b landing, c done").doing("b", "nothing");
    scene.change("a", "log").doing("b", "nothing").rebased("a").doing("b", "rebase");
}

#[test]
fn only_a_conflict_that_was_left_unresolved_spends_a_round() {
    let twice = |base| {
        scene("a").change("a", "log").conflict("a", "1").change("a", "log").conflict("a", base)
    };
    assert_eq!(
        twice("2").expect("running: a running").piece().recoveries(TaskKey::Listed(0))[0].count,
        1
    );
    twice("1").expect("halted: a failed");
}

#[test]
fn a_resolver_that_fails_or_cannot_start_keeps_nobody_waiting() {
    let both = || scene("a, b").change("a", "log").change("b", "log");
    both().conflict("a", "1").crash("a").doing("b", "rebase");
    both().steer(PieceCommand::Pause).conflict("a", "1").doing("b", "rebase");
}

#[test]
fn a_reviewer_is_given_only_what_the_resolution_changed() {
    let file =
        |path: &str, object: &str| ChangedPath { path: path.into(), object: Some(object.into()) };
    let mut task = scene("a").change("a", "same").conflict("a", "1").task("a").clone();
    assert!(task.resolution().is_empty());
    task.progress.review =
        ReviewState::UnderReview(vec![file("same", "1"), file("log", "2"), file("new", "1")]);
    assert_eq!(task.resolution(), ["log", "new"]);
}
