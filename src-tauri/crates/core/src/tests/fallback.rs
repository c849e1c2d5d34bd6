use super::*;
use crate::FailureKind::{Crashed, RateLimited, TurnAuth, UsageLimit};
use crate::flow::Agent;
use crate::{Account, ClientAccounts};

impl Scene {
    fn limited(self, id: &str, seconds: u64) -> Self {
        let reset = self.now.wall.plus(Duration::from_secs(seconds));
        self.end_with(id, failed(UsageLimit), |ending| ending.resets_at = Some(reset))
    }

    #[track_caller]
    fn runs_on(self, id: &str, choice: &str) -> Self {
        assert_eq!(self.task(id).choice(self.piece().flow()).unwrap().to_string(), choice);
        self.doing(id, "launch")
    }

    fn reassign(&mut self, agent: &str, all_failed: bool) -> Result<(), Code> {
        let (piece, agent) = (self.id, agent.parse().ok());
        self.send(Input::Reassign { piece, agent, model: None, all_failed }).map_err(|it| it.code)
    }

    fn start_paid_by(mut self, name: &str, fingerprint: &str) -> Self {
        self.spec = spec(name, "a, b");
        let mut scene = self.set("parallel", "1").draft();
        let (piece, branch) = (scene.id, format!("reprise/{name}"));
        let input =
            Input::Start { piece, branch, base_name: "main".into(), base_commit: "base".into() };
        let account =
            Account { label: name.into(), withheld: None, fingerprint: fingerprint.into() };
        let accounts =
            ClientAccounts { piece, offered: [(Agent::CLAUDE, account)].into(), current: None };
        scene.send(Input::FromClient { input: Box::new(input), accounts }).unwrap();
        scene
    }
}

#[test]
fn a_long_limit_goes_to_the_fallback_and_new_tasks_return_after_the_reset() {
    let scene = piece("a -> b -> c")
        .set("fallback", "codex")
        .start()
        .limited("a", 7200)
        .runs_on("a", "codex");
    assert_eq!((scene.cue("a").1, scene.task("a").progress.retries), (None, 0));
    let scene =
        scene.finish("a").runs_on("b", "codex").wait(7200).finish("b").runs_on("c", "claude");
    let told = Vec::from_iter(scene.piece().stand_ins().map(|line| line.task));
    assert_eq!(told, ["a", "b"]);
    assert!(scene.finish("c").world.holds().is_empty());
}

#[test]
fn a_short_wait_a_tasks_own_failure_and_an_empty_list_change_no_agent() {
    let with = |list| piece("a").plain().set("ride_out", "true").set("fallback", list).start();
    with("codex").limited("a", 300).expect("running: a waiting").wait(300).runs_on("a", "claude");
    with("codex").fail("a", Crashed).expect("halted: a failed");
    with("").limited("a", 7200).expect("running: a waiting");
}

#[test]
fn a_models_own_limit_holds_that_model_and_another_resumes_its_conversation() {
    let limit = Failure::new(UsageLimit, "Spent.").of_model(Some("opus".into()));
    let scene = piece("a, b -> c").set("model", "opus").set("fallback", "claude:sonnet, codex");
    let scene = scene
        .with("b", |b| b.model = Some("haiku".into()))
        .with("c", |c| c.model = Some("haiku".into()));
    let scene = scene.start().end("a", Outcome::Failed(limit)).runs_on("a", "claude:sonnet");
    assert_eq!(scene.cue("a").1, Some("talk-1"));
    scene.finish("b").runs_on("c", "claude:haiku").limited("a", 7200).runs_on("a", "codex");
}

#[test]
fn a_missing_login_goes_to_the_fallback_and_still_needs_a_person() {
    let scene =
        piece("a").set("fallback", "codex").start().fail("a", TurnAuth).runs_on("a", "codex");
    assert_eq!(scene.world.holds().len(), 1);
    scene.fail("a", TurnAuth).expect("halted: a failed");
}

#[test]
fn two_agents_that_keep_failing_pass_a_task_on_only_so_often() {
    let mut scene = piece("a").set("fallback", "codex").start();
    for _ in 0..40 {
        scene = scene.update("a", JobUpdate::Answered).limited("a", 3600);
        while scene.task("a").progress.job.is_none() {
            scene = scene.wait(1800);
        }
    }
    assert_eq!(scene.task("a").attempts.len(), 1 + crate::MOST_MOVES as usize);
}

#[test]
fn a_limit_and_the_governor_belong_to_one_account() {
    let scene = piece("a").start_paid_by("first", "subscription").limited("a", 7200);
    let scene = scene.start_paid_by("second", "key").expect("running: a running, b pending");
    let scene = scene.fail("a", RateLimited).start_paid_by("third", "subscription");
    scene
        .expect("running: a waiting, b waiting")
        .start_paid_by("fourth", "other key")
        .expect("running: a running, b pending");
}

#[test]
fn continue_with_moves_all_that_waits_until_the_hold_lifts() {
    let mut scene = piece("a, b -> c").start();
    assert_eq!(scene.reassign("codex", false), Err(Code::NotOffered));
    let mut scene = scene.limited("a", 7200).limited("b", 7200);
    assert_eq!(scene.reassign("claude", false), Err(Code::AgentUnavailable));
    assert_eq!(scene.reassign("claude@work", false), Err(Code::BadSetting));
    scene.reassign("codex", false).unwrap();
    scene.runs_on("a", "codex").runs_on("b", "codex").wait(7200).finish("b").runs_on("c", "claude");
}

#[test]
fn all_failed_tasks_can_be_retried_with_another_agent() {
    let mut scene = piece("a, b").plain().start().crash("a").crash("b");
    scene.reassign("gemini", true).unwrap();
    scene.runs_on("a", "gemini").runs_on("b", "gemini");
}

#[test]
fn settings_that_name_agents_wrongly_are_refused() {
    let mut scene = piece("a").draft();
    let (own, app) = (SettingsOf::Piece(scene.id), SettingsOf::App);
    for (of, key, value) in [
        (own, "fallback", "claude"),
        (own, "fallback", "codex, codex"),
        (own, "fallback", "claude@work"),
        (own, "agent", "hal"),
        (own, "claude@work.config_dir", "~/.claude-work"),
        (app, "claude@work.config_dir", "work"),
        (app, "claude@work.env", "ANTHROPIC_API_KEY=sk-ant-a-real-key"),
        (app, "acp@goose.model", "large"),
    ] {
        assert_eq!(scene.configure(of, &[(key, value)]), Err(Code::BadSetting), "{key}={value}");
    }
    scene
        .configure(
            app,
            &[("claude@work.config_dir", "~/.claude-work"), ("fallback", "claude@work")],
        )
        .unwrap();
    assert_eq!(scene.configure(app, &[("claude@work.config_dir", "")]), Err(Code::BadSetting));
}

#[test]
fn a_new_payer_of_a_fallback_is_told() {
    let from = |scene: &Scene, fingerprint: &str, input| {
        let account =
            Account { label: "key".into(), withheld: None, fingerprint: fingerprint.into() };
        let offered = [("codex".parse().unwrap(), account)].into();
        let accounts = ClientAccounts { piece: scene.id, offered, current: None };
        Input::FromClient { input: Box::new(input), accounts }
    };
    let mut scene = piece("a").plain().set("fallback", "codex").draft();
    let (piece, branch) = (scene.id, "reprise/night".into());
    let start =
        Input::Start { piece, branch, base_name: "main".into(), base_commit: "base".into() };
    scene.send(from(&scene, "one", start)).unwrap();
    let mut scene = scene.crash("a");
    let resume = Input::Steer { piece, command: PieceCommand::Resume };
    scene.send(from(&scene, "two", resume)).unwrap();
    assert_eq!(scene.count("account_changed"), 1);
}

#[test]
fn a_probe_that_meets_its_models_limit_again_lifts_no_hold() {
    let limit =
        || Outcome::Failed(Failure::new(UsageLimit, "Spent.").of_model(Some("opus".into())));
    let scene = piece("a, b").set("model", "opus").with("b", |b| b.model = Some("haiku".into()));
    let scene = scene.start().end("a", limit()).wait(3600).doing("a", "launch");
    let scene = scene.limited("b", 7200).end("a", limit());
    assert_eq!((scene.world.holds().len(), scene.count("provider_released")), (2, 0));
}
