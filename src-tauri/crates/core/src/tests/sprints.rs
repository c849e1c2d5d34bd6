use serde_json::{Value as Json, json};

use super::*;
use crate::PieceCommand::{Advance, Checkpoint, Close, Pass, Pause, Resume};

const FULL: &str = "spec, architecture, plan, build, integrate";

/// A piece with a goal alone, and no reviewers.
fn goal() -> Scene {
    let mut scene = piece("a").set("review", "false");
    (scene.spec.goal, scene.spec.tasks) = (Some("Export CSV.".into()), Vec::new());
    scene
}

fn proposal(graph: &str) -> Json {
    let tasks = if graph.is_empty() { Vec::new() } else { spec("", graph).tasks };
    json!({"summary": "Planned.", "tasks": tasks})
}

impl Scene {
    #[track_caller]
    pub(super) fn answer_with(self, id: &str, answer: Json) -> Self {
        self.end_with(id, finished(), |ending| ending.answer = Some(answer))
    }

    #[track_caller]
    fn propose(self, id: &str, graph: &str) -> Self {
        self.answer_with(id, proposal(graph))
    }

    #[track_caller]
    pub(super) fn waits_at(self, trigger: Trigger) -> Self {
        assert_eq!(self.piece().checkpoint().map(|open| open.trigger), Some(trigger));
        self
    }

    #[track_caller]
    fn sprints(self, expected: &str) -> Self {
        let lifecycle = &self.piece().record().lifecycle;
        let sprint = |it: &Sprint| format!("{} {}", it.phase.name(), lifecycle.state_of(it).name());
        let sprints: Vec<_> = lifecycle.sprints.iter().map(sprint).collect();
        assert_eq!(sprints.join(", "), expected);
        self
    }

    pub(super) fn input(mut self, input: impl FnOnce(PieceId) -> Input) -> Self {
        self.send(input(self.id)).unwrap();
        self
    }

    fn refusal(&mut self, command: PieceCommand) -> Code {
        self.send(Input::Steer { piece: self.id, command }).unwrap_err().code
    }
}

#[test]
fn the_phases_follow_from_what_a_piece_comes_with() {
    for (has_tasks, chosen, phases) in [
        (true, "", "build"),
        (true, FULL, "build integrate"),
        (false, "", "plan build"),
        (false, "build, integrate", "plan build integrate"),
        (false, "spec, integrate", "spec build integrate"),
        (false, "spec, plan", "spec plan"),
    ] {
        let scene = if has_tasks { piece("a") } else { goal() };
        let scene = if chosen.is_empty() { scene } else { scene.set("phases", chosen) }.start();
        let names = scene.piece().phases(scene.piece().flow()).into_iter().map(SprintPhase::name);
        assert_eq!(names.collect::<Vec<_>>().join(" "), phases, "{has_tasks} {chosen}");
    }
}

#[test]
fn a_planning_sprint_takes_one_press_and_the_last_goes_straight_to_review() {
    let scene = goal().start().propose("plan", "a -> b").expect("checkpoint: plan done");
    assert!(scene.piece().is_at_rest() && !scene.piece().has_succeeded());
    scene
        .sprints("plan checkpoint")
        .steer(Resume)
        .expect("running: plan done, a running, b pending")
        .finish("a")
        .finish("b")
        .expect("review: plan done, a done, b done")
        .sprints("plan completed, build completed");
}

#[test]
fn the_build_sprint_takes_two_presses_and_a_repeated_one_is_refused() {
    let scene = piece("a, b").set("phases", FULL).start().finish("a").finish("b");
    let mut scene =
        scene.waits_at(Trigger::SprintComplete).steer(Pass(PieceAction::CompleteSprint));
    assert_eq!(scene.refusal(Pass(PieceAction::CompleteSprint)), Code::StaleView);
    let scene = scene.waits_at(Trigger::ManyToOneReady).sprints("build completed").steer(Resume);
    assert_eq!(scene.task("integrate").spec.needs, ["a", "b"]);
    scene
        .propose("integrate", "fix")
        .steer(Resume)
        .finish("fix")
        .expect("review: a done, b done, integrate done, fix done")
        .sprints("build completed, integrate completed");
}

#[test]
fn work_goes_on_beside_a_plan_and_siblings_that_propose_one_id_get_two() {
    let scene = goal().set("phases", "spec, plan, build").set("parallel", "1").start();
    let scene = scene.propose("spec", "p, q").steer(Resume).propose("p", "x -> y");
    let scene = scene.expect("checkpoint: spec done, p done, q running");
    assert!(!scene.piece().is_at_rest());
    let scene = scene.steer(Resume).expect("running: spec done, p done, q running");
    let scene = scene.propose("q", "x -> z").steer(Resume);
    assert_eq!(scene.task("z").spec.needs, ["x-2"]);
    assert_eq!(scene.task("x-2").progress.origin.parent.as_deref(), Some("q"));
}

#[test]
fn an_invalid_or_missing_proposal_is_a_repair_round() {
    let unknown = json!({"tasks": [{"id": "a", "brief": "Do it.", "needs": ["nobody"]}]});
    let scene = goal().start().finish("plan").answer_with("plan", unknown).launches("plan", &[3]);
    let (Cue::Continue { after: Some(after), .. }, Some(_)) = scene.cue("plan") else { panic!() };
    assert!(after.reason().contains("unknown task `nobody`"), "{after}");
    let scene = scene.propose("plan", "").expect("halted: plan failed");
    assert!(scene.task("plan").failure().unwrap().is(FailureKind::InvalidProposal));

    let unmet = |ending: &mut LaunchEnding| ending.missed_schema = true;
    goal().start().end_with("plan", failed(FailureKind::TurnError), unmet).launches("plan", &[2]);
}

#[test]
fn a_planner_gives_no_task_a_command_and_turns_off_no_gate() {
    let task = json!({"id": "a", "brief": "Do it.", "command": "rm x", "gate": "", "done": true});
    let scene = goal().start().answer_with("plan", json!({"tasks": [task]})).steer(Resume);
    let made = &scene.task("a").spec;
    assert_eq!((&made.command, &made.gate, made.done), (&None, &None, false));
}

#[test]
fn a_replaced_plan_is_kept_and_a_planner_that_runs_again_makes_no_child_twice() {
    let replan = |piece| Input::Replan { piece, feedback: Some("Smaller.".into()) };
    let scene = goal().start().propose("plan", "big").input(replan).expect("running: plan running");
    assert!(matches!(scene.cue("plan").0, Cue::Replan { earlier, .. } if earlier[0].id == "big"));
    let scene = scene.propose("plan", "a").steer(Resume).finish("a");
    let states: Vec<_> = scene.piece().planning().plans.iter().map(|it| it.state).collect();
    assert_eq!(states, [PlanState::Superseded, PlanState::Approved]);
    scene
        .act("plan", TaskCommand::Again)
        .propose("plan", "a -> b")
        .steer(Resume)
        .expect("running: plan done, a done, b running");
}

#[test]
fn auto_resume_passes_no_pause_manual_checkpoint_or_deadline() {
    let unattended = || goal().set("auto_resume", "true");
    unattended().start().propose("plan", "a").expect("running: plan done, a running");
    unattended().start().steer(Pause).propose("plan", "a").wait(9999).expect("paused: plan done");
    let held = unattended().start().steer(Checkpoint).propose("plan", "a").wait(9999);
    held.expect("checkpoint: plan done").steer(Resume).expect("running: plan done, a running");
    let late = unattended().set("deadline", "1m").start().wait(60).propose("plan", "a");
    late.waits_at(Trigger::Deadline).expect("checkpoint: plan done");
}

#[test]
fn auto_resume_can_be_turned_on_at_a_checkpoint_and_a_resume_of_a_pause_approves_nothing() {
    let scene = goal().start().propose("plan", "a").steer(Pause).steer(Resume);
    let mut scene = scene.expect("checkpoint: plan done");
    scene.configure(SettingsOf::Piece(scene.id), &[("auto_resume", "true")]).unwrap();
    scene.expect("running: plan done, a running");
}

#[test]
fn a_deadline_is_the_next_such_time_and_holds_back_only_a_piece_that_is_going() {
    // The scene begins at 00:16:40.
    for (deadline, seconds) in
        [("90s", 90), ("0:20", 200), ("00:10", 86_000), ("1970-01-01T01:00", 2600)]
    {
        let scene = piece("a -> b").set("deadline", deadline).start();
        assert_eq!(
            scene.world.next_deadline(),
            Some(scene.now.wall.plus(Duration::from_secs(seconds)))
        );
        let scene = scene.wait(seconds).finish("a").expect("checkpoint: a done, b pending");
        scene.steer(Resume).wait(99_999).expect("running: a done, b running");
    }
    let halted = piece("a").set("deadline", "1m").start().crash("a").wait(99);
    halted.act("a", RETRY).expect("running: a running");
    piece("a").set("deadline", "1m").start().wait(99).finish("a").expect("review: a done");
}

#[test]
fn closing_or_resetting_aborts_the_sprint_and_leaving_a_plan_behind_is_no_success() {
    let waiting = || goal().start().propose("plan", "a");
    waiting().steer(Close).expect("done: plan done").sprints("plan aborted");
    let reset = waiting().input(|piece| Input::Reset { piece, branch: "again".into() });
    reset.expect("draft: ").sprints("plan aborted");
    let advanced = waiting().steer(Advance).expect("review: plan done");
    assert!(!advanced.piece().has_succeeded());
    assert!(advanced.piece().holes()[0].line.text.ends_with("never made: a."));
    let unchecked = piece("a").set("phases", FULL).start().finish("a").steer(Advance);
    assert_eq!(unchecked.piece().holes()[0].line.task, "integrate");
    assert_eq!(goal().start().refusal(Close), Code::NotAtRest);
}

#[test]
fn the_file_of_a_planned_piece_and_its_export_can_be_run_again() {
    let mut scene = goal().start().propose("plan", "a -> b");
    for _ in 0..2 {
        for spec in [scene.spec.clone(), scene.piece().exported()] {
            scene.send(Input::Amend { piece: scene.id, spec }).unwrap();
        }
        assert_eq!(scene.piece().exported().tasks.len(), 2);
        scene = scene.steer(Resume);
    }
    assert_eq!(scene.expect("running: plan done, a running, b pending").count("piece_amended"), 0);
}

#[test]
fn a_name_is_made_from_the_words_of_a_goal() {
    let name = |goal| crate::spec::name_for(Some(goal), None, |name| name == "taken");
    assert_eq!(
        name("Export any report as CSV, with quoting and tests."),
        "export-report-csv-quoting"
    );
    assert_eq!([name("-$()"), name("Taken"), name("导出 报表")], ["piece", "taken-2", "导出-报表"]);
}
