use super::*;
use crate::FailureKind::*;

fn edit(scene: &mut Scene, edit: TaskEdit) -> Result<(), Code> {
    scene.send(Input::Edit { piece: scene.id, edit }).map_err(|refusal| refusal.code)
}

#[test]
fn a_drain_lands_what_runs_retries_nothing_and_then_pauses() {
    let scene =
        piece("a -> b, c").set("on_failure", "auto-retry").start().steer(PieceCommand::Drain);
    scene
        .crash("c")
        .expect("running: a running, b pending, c failed")
        .finish("a")
        .wait(600)
        .expect("paused: a done, b pending, c failed");
}

#[test]
fn resume_frees_only_what_a_stop_caught_before_it_started() {
    let scene = piece("a, b")
        .set("parallel", "1")
        .start()
        .steer(PieceCommand::Stop)
        .end("a", Outcome::Stopped);
    scene.steer(PieceCommand::Resume).expect("running: a stopped, b running");
}

#[test]
fn only_force_quit_kills() {
    let kills = |scene: &Scene| {
        scene.world.pending_effects().iter().any(|effect| matches!(effect, Effect::Kill(_)))
    };
    let scene = piece("a")
        .start()
        .act("a", TaskCommand::Stop)
        .update("a", JobUpdate::IgnoresStop)
        .wait(86_400)
        .offers("a", "force-quit");
    assert!(!kills(&scene));
    let scene = scene.act("a", TaskCommand::ForceQuit);
    assert!(kills(&scene));
    scene.crash("a").expect("halted: a stopped");
}

#[test]
fn work_that_is_taken_over_comes_back_through_the_gate() {
    let scene = piece("a")
        .set("gate", "check")
        .manual("gate")
        .start()
        .crash("a")
        .act("a", TaskCommand::TakeOver);
    scene.expect("halted: a stopped").act("a", TaskCommand::Land).doing("a", "gate");
}

#[test]
fn only_pending_tasks_are_edited_or_removed() {
    let mut scene = piece("a -> b -> c").start();
    let task = |graph| piece(graph).spec.tasks.pop().unwrap();
    assert_eq!(edit(&mut scene, TaskEdit::Replace { task: task("a") }), Err(Code::NotOffered));
    assert_eq!(edit(&mut scene, TaskEdit::Remove { id: "b".into() }), Err(Code::NotOffered));
    assert_eq!(edit(&mut scene, TaskEdit::Replace { task: task("c -> b") }), Err(Code::BadPiece));
    assert_eq!(edit(&mut scene, TaskEdit::Add { task: task("a") }), Err(Code::BadPiece));
    edit(&mut scene, TaskEdit::Replace { task: task("c") }).unwrap();
    edit(&mut scene, TaskEdit::Remove { id: "b".into() }).unwrap();
    edit(&mut scene, TaskEdit::Add { task: task("a -> d") }).unwrap();
    scene.expect("running: a running, c running, d pending");
}

#[test]
fn a_diagnosis_changes_nothing_but_the_cost() {
    let advice = Diagnosis { action: Action::Retry, explanation: "It was killed.".into() };
    let scene = piece("a")
        .manual("diagnose")
        .start()
        .crash("a")
        .act("a", TaskCommand::Diagnose)
        .offers("a", "stop");
    assert!(!scene.piece().is_at_rest());
    let scene = scene
        .report(
            "a",
            JobReport::Finished(JobResult::Diagnose(Diagnosed {
                advice: Ok(advice.clone()),
                cost_usd: 0.5,
            })),
        )
        .expect("halted: a failed");
    assert_eq!(
        (&scene.task("a").status().diagnosis().cloned(), scene.piece().cost_usd()),
        (&Some(advice), 0.5)
    );
}

#[test]
fn nothing_starts_in_a_worktree_that_is_being_cleaned() {
    let mut scene = piece("a").manual("clean").start().crash("a");
    scene.send(Input::Clean { piece: scene.id, task: "a".into() }).unwrap();
    let scene = scene.steer(PieceCommand::RetryAllFailed).doing("a", "clean");
    let scene = scene
        .report(
            "a",
            JobReport::Finished(JobResult::Clean(Cleaned { snapshot: Some("kept".into()) })),
        )
        .doing("a", "launch");
    assert_eq!(scene.task("a").progress.saved(), Some("kept"));
}

#[test]
fn a_piece_is_reset_or_deleted_only_at_rest_and_its_id_is_never_given_again() {
    let mut scene = piece("a").start();
    let (reset, delete) = (
        Input::Reset { piece: scene.id, branch: "reprise/night-2".into() },
        Input::Delete { piece: scene.id },
    );
    for input in [&reset, &delete] {
        assert_eq!(scene.send(input.clone()).unwrap_err().code, Code::NotAtRest);
    }
    let mut scene = scene.finish("a");
    scene.send(reset).unwrap();
    let mut scene = scene.expect("draft: a pending").launches("a", &[]);
    scene.send(delete).unwrap();
    assert_eq!(scene.draft().id, PieceId(2));
}

#[test]
fn a_model_is_recommended_once_changes_to_it_outnumber_clean_landings() {
    let larger = || TaskCommand::Retry { fresh: false, agent: None, model: Some("large".into()) };
    let rescue = |scene: Scene, id| scene.fail(id, TurnError).act(id, larger()).finish(id);
    let advice = |scene: &Scene| scene.world.model_advice(PROJECT).remove(0);
    let scene = piece("a, b, c, d, e, f -> g, f -> h")
        .set("parallel", "8")
        .with("h", |task| task.area = Some("ui".into()))
        .start();
    let scene = rescue(scene, "a");
    assert!(!advice(&scene).recommended);
    let scene = rescue(scene, "b").finish("c");
    assert!(advice(&scene).recommended);
    let scene = scene.finish("d");
    assert!(!advice(&scene).recommended);
    let mut scene = rescue(scene, "e");
    assert_eq!(advice(&scene).applies_to, ["night/g"]);
    scene.send(Input::ApplyModelAdvice { project: PROJECT }).unwrap();
    let scene = scene.finish("f");
    assert_eq!(
        ["g", "h"].map(|id| scene.task(id).attempts[0].model.as_deref()),
        [Some("large"), None]
    );
}

#[test]
fn a_new_task_that_needs_one_that_was_passed_over_is_skipped_until_that_is_retried() {
    let mut scene = piece("a").set("on_failure", "skip-dependents").start().crash("a");
    edit(&mut scene, TaskEdit::Add { task: piece("a -> b").spec.tasks.remove(1) }).unwrap();
    scene
        .expect("review: a failed, b skipped")
        .act("a", RETRY)
        .expect("running: a running, b pending");
}

#[test]
fn running_again_without_a_change_leaves_the_landed_commit_standing() {
    let scene =
        piece("$a").start().finish("$a").manual("seal").act("$a", TaskCommand::Again).finish("$a");
    let scene = scene.report(
        "$a",
        JobReport::Finished(JobResult::Seal(Sealed {
            changed: vec![],
            setup_overlaps: vec![],
            suspects: Vec::new(),
        })),
    );
    assert!(matches!(scene.task("$a").status(), TaskStatus::Done { commit: Some(_), .. }));
}
