//! Following a pull request.

use super::*;

fn id() -> PullRequestId {
    PullRequestId {
        repository: ForgeRepo {
            forge: Forge::GitHub,
            host: "github.com".into(),
            path: "o/r".into(),
        },
        number: 1,
    }
}

fn check(name: &str, state: CheckState) -> ForgeCheck {
    ForgeCheck { name: name.into(), state, url: None, summary: String::new(), log: None }
}

fn comment(id: usize, can_write: bool) -> ForgeComment {
    ForgeComment {
        id: id.to_string(),
        can_write,
        text: format!("Note {id}."),
        ..ForgeComment::default()
    }
}

fn sent() -> Scene {
    piece("a").set("follow_pr", "true").start().finish("a").push(false).expect("done: a done")
}

impl Scene {
    fn tell(mut self, input: PullRequestInput) -> Self {
        self.send(Input::PullRequest { piece: self.id, input }).unwrap();
        self
    }

    fn push(self, by_itself: bool) -> Self {
        let pull_request = PullRequest {
            remote: "origin".into(),
            target: "main".into(),
            url: None,
            opened: true,
            problem: None,
        };
        let commit = format!("after-{}", self.piece().tasks().len());
        self.tell(PullRequestInput::Pushed {
            pull_request,
            id: Some(id()),
            commit,
            skipped_gate: false,
            by_itself,
        })
    }

    fn following(&self) -> &Following {
        self.piece().followed().unwrap()
    }

    fn see(self, status: ForgeStatus) -> Self {
        let pushed = self.following().pushed.clone();
        self.tell(PullRequestInput::Seen {
            asked_at: pushed.clone(),
            status: ForgeStatus { head: pushed.clone(), ..status },
            pushed,
        })
    }

    fn see_checks(self, checks: &[(&str, CheckState)]) -> Self {
        self.see(ForgeStatus {
            checks: checks.iter().map(|(name, state)| check(name, *state)).collect(),
            ..ForgeStatus::default()
        })
    }

    fn step(&self) -> Option<FollowStep> {
        self.world.next_follow_step(self.piece())
    }

    fn cards(&self) -> Vec<&'static str> {
        self.world
            .needs()
            .into_iter()
            .flat_map(|(_, needs)| needs)
            .map(|need| need.button)
            .collect()
    }

    fn respond(self, material: Material) -> Self {
        self.tell(PullRequestInput::Respond { material, by_itself: true })
    }

    fn finish_last(self) -> Self {
        let last = self.piece().tasks().last().unwrap().spec.id.clone();
        self.finish(&last)
    }

    #[track_caller]
    fn fix_by_itself(self) -> Self {
        let scene = self.see_checks(&[("test", CheckState::Failed)]);
        assert_eq!(
            (scene.step(), scene.cards()),
            (Some(FollowStep::Respond(Response::Fix)), vec![])
        );
        let scene = scene
            .respond(Material::Fix { logs: Vec::new() })
            .respond(Material::Fix { logs: Vec::new() })
            .finish_last();
        assert_eq!((scene.step(), scene.cards()), (Some(FollowStep::Push), vec![]));
        scene.push(true)
    }
}

#[test]
fn three_fixes_are_made_between_greens_and_a_quick_check_alone_is_no_green() {
    let scene = sent().fix_by_itself().fix_by_itself().see_checks(&[("test", CheckState::Passed)]);
    let scene = (0..3).fold(scene, |scene, _| {
        scene.fix_by_itself().see_checks(&[("licence", CheckState::Passed)])
    });
    let scene = scene.see_checks(&[("test", CheckState::Failed)]);
    assert_eq!((scene.step(), scene.cards(), scene.piece().tasks().len()), (None, vec!["Fix"], 6));
}

#[test]
fn a_fix_waits_for_the_running_checks_and_not_for_those_that_may_never_end() {
    let scene = sent().see_checks(&[("test", CheckState::Failed), ("slow", CheckState::Running)]);
    assert_eq!((scene.step(), scene.cards()), (None, vec![]));
    let scene = scene.see_checks(&[("test", CheckState::Failed), ("slow", CheckState::Undecided)]);
    assert_eq!(scene.step(), Some(FollowStep::Respond(Response::Fix)));
}

#[test]
fn work_that_a_person_added_is_never_pushed_unasked() {
    let mut scene = sent()
        .see_checks(&[("test", CheckState::Failed)])
        .respond(Material::Fix { logs: Vec::new() });
    let comment = Comment { text: "Also this.".into(), path: None, line: None, version: None };
    scene.send(Input::FollowUp { piece: scene.id, comment, line: None }).unwrap();
    let scene = scene.finish("fix").finish("follow-up");
    assert_eq!((scene.step(), scene.cards()), (None, vec!["Open Review"]));
}

#[test]
fn turning_follow_pr_off_leaves_the_push_to_a_person() {
    let mut scene = sent()
        .see_checks(&[("test", CheckState::Failed)])
        .respond(Material::Fix { logs: Vec::new() });
    scene.configure(SettingsOf::Piece(scene.id), &[("follow_pr", "false")]).unwrap();
    let scene = scene.finish("fix");
    assert_eq!((scene.step(), scene.cards()), (None, vec!["Open Review"]));
}

#[test]
fn a_flood_from_strangers_hides_no_writers_comment_and_reaches_no_agent() {
    let comments = Vec::from_iter((0..300).map(|id| comment(id, id == 250)));
    let scene = sent().see(ForgeStatus { comments: comments.clone(), ..ForgeStatus::default() });
    let scene = scene.respond(Material::Address {
        comments: comments.iter().map(|it| (it.clone(), None)).collect(),
    });
    let brief = scene.task("address").spec.brief.clone().unwrap();
    assert_eq!((brief.matches("Note").count(), brief.contains("Note 250.")), (1, true));
    let scene =
        scene.finish("address").push(true).see(ForgeStatus { comments, ..ForgeStatus::default() });
    assert_eq!((scene.step(), scene.cards()), (None, vec!["Address"]));
}

#[test]
fn an_exchange_with_a_bot_ends() {
    let mut scene = sent();
    for id in 0..30 {
        scene =
            scene.see(ForgeStatus { comments: vec![comment(id, true)], ..ForgeStatus::default() });
        if scene.step().is_some() {
            scene = scene
                .respond(Material::Address { comments: vec![(comment(id, true), None)] })
                .finish_last()
                .push(true);
        }
    }
    assert_eq!((scene.piece().tasks().len(), scene.cards()), (21, vec!["Address"]));
}

#[test]
fn an_answer_from_before_a_push_is_dropped() {
    let status = ForgeStatus {
        foreign: Some(ForeignPush { commit: "after-1".into(), is_rewrite: false }),
        ..ForgeStatus::default()
    };
    let scene = sent().tell(PullRequestInput::Seen {
        asked_at: "earlier".into(),
        pushed: "earlier".into(),
        status,
    });
    assert_eq!((&*scene.following().pushed, &scene.following().status), ("after-1", &None));
}

#[test]
fn a_forge_that_is_down_for_an_hour_is_asked_seven_times_and_troubles_nobody() {
    let (mut scene, mut elapsed, mut polls) = (sent(), Duration::ZERO, 0);
    while elapsed < Duration::from_secs(3600) {
        let down = ForgeError {
            kind: ForgeErrorKind::Unreachable,
            text: format!("It is down after {elapsed:?}."),
        };
        scene = scene.tell(PullRequestInput::Trouble(Some(down)));
        polls += 1;
        let pause = scene.following().pause(Duration::from_secs(30), polls);
        (elapsed, scene) = (elapsed + pause, scene.wait(pause.as_secs()));
    }
    assert_eq!((polls, scene.cards(), scene.count("following_interrupted")), (7, vec![], 1));
    let scene = scene.tell(PullRequestInput::Trouble(None)).fix_by_itself();
    assert_eq!(scene.count("following_resumed"), 1);
}
