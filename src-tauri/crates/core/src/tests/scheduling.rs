use super::*;

#[test]
fn ready_tasks_start_in_file_order_up_to_parallel() {
    piece("a -> b, $c, d, e")
        .set("parallel", "2")
        .start()
        .expect("running: a running, b pending, $c running, d pending, e pending")
        .finish("a")
        .expect("running: a done, b pending, $c running, d running, e pending")
        .finish("$c")
        .expect("running: a done, b running, $c done, d running, e pending");
}

#[test]
fn a_task_waits_for_all_its_needs() {
    piece("a -> c, b -> c")
        .start()
        .finish("a")
        .expect("running: a done, c pending, b running")
        .finish("b")
        .doing("c", "launch");
}

#[test]
fn a_task_marked_done_has_nothing_to_do() {
    piece("a -> b").with("a", |task| task.done = true).start().expect("running: a done, b running");
    piece("a").with("a", |task| task.done = true).start().expect("review: a done");
}

#[test]
fn a_task_is_not_running_before_a_process_is() {
    piece("a").manual("prepare").start().expect("running: a pending");
}

#[test]
fn the_app_caps_all_pieces_together_and_shares_the_slots() {
    let mut scene = piece("a, b, c");
    scene.configure(SettingsOf::App, &[("max_agents", "2")]).unwrap();
    let scene = scene.start().beside("other", "x").expect("running: x pending");
    scene
        .turn_to("night")
        .finish("a")
        .expect("running: a done, b running, c pending")
        .turn_to("other")
        .expect("running: x running");
}

#[test]
fn tasks_that_touch_the_same_files_take_turns() {
    let touching = |glob: &'static str| move |task: &mut TaskSpec| task.touches = vec![glob.into()];
    piece("a, b, c")
        .with("a", touching("src/**"))
        .with("b", touching("src/csv.rs"))
        .with("c", touching("docs/**"))
        .manual("land")
        .start()
        .finish("a")
        .expect("running: a landing, b pending, c running")
        .succeed("a")
        .expect("running: a done, b running, c running");
}

#[test]
fn a_pause_lets_running_agents_finish_and_starts_nothing() {
    let scene = piece("a -> b").start().steer(PieceCommand::Pause);
    assert!(!scene.piece().is_at_rest());
    let scene = scene.finish("a").wait(86_400).expect("paused: a done, b pending");
    assert!(scene.piece().is_at_rest());
    scene.steer(PieceCommand::Resume).expect("running: a done, b running");
}

#[test]
fn a_pause_that_races_a_start_wins_and_spends_no_attempt() {
    let scene = piece("a").manual("prepare").start().steer(PieceCommand::Pause).succeed("a");
    scene.expect("paused: a pending").steer(PieceCommand::Resume).succeed("a").launches("a", &[1]);
}

#[test]
fn a_pending_task_says_what_it_waits_for() {
    let scene = piece("a -> x, b -> x, c -> x, a -> y").set("parallel", "1").start().crash("a");
    let stage = |id| scene.world.stage(scene.piece(), scene.piece().find(id).unwrap()).unwrap();
    assert_eq!([stage("x"), stage("c")], ["Held up by task 1", "Waits for a free slot"]);
    let draft = piece("a -> x, b -> x, c -> x").draft();
    assert_eq!(
        draft.world.stage(draft.piece(), TaskKey::Listed(1)).unwrap(),
        "Needs tasks 1, 3 and 4"
    );
}

#[test]
fn a_step_in_a_long_piece_changes_only_the_tasks_it_touches() {
    let mut scene = piece("a");
    let link = |n: usize| TaskSpec {
        id: format!("t{n}"),
        needs: n.checked_sub(1).map(|n| format!("t{n}")).into_iter().collect(),
        ..scene.spec.tasks[0].clone()
    };
    scene.spec.tasks = (0..spec::MAX_TASKS).map(link).collect();
    let mut scene = scene.manual("land").start().finish("t0");
    let job = JobRef { piece: scene.id, task: Some("t0".into()), id: scene.job("t0").id };
    let changes = scene
        .world
        .apply(
            scene.now,
            Input::Report { job, report: JobReport::Finished(JobResult::Land(LandResult::Landed)) },
        )
        .unwrap();
    assert!(changes.pieces[&scene.id].tasks.keys().eq(&[0, 1].map(TaskKey::Listed)));
}

#[test]
fn spare_worktrees_are_few_and_only_for_tasks_that_are_to_come() {
    let spares = |scene: &Scene| scene.world.piece(scene.id).unwrap().spare_worktrees();
    let scene = piece("a -> b -> c -> d").start();
    assert_eq!(spares(&scene), 1..=2);
    let scene = scene.finish("a").finish("b");
    assert_eq!(spares(&scene), 1..=1);
    assert_eq!(spares(&scene.finish("c")), 0..=0);
    assert_eq!(spares(&piece("a, b, c, d, e, f, g, h").start()), 2..=2);
    assert_eq!(spares(&piece("a -> b").plain().start().crash("a")), 0..=0);
}
