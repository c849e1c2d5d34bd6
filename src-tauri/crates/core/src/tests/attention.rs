use super::*;
use crate::FailureKind::*;
use crate::attention::{Looks, Mark, NEWSWORTHY, News, NoticeKind};

impl Scene {
    /// Each need as "title: button", in order.
    fn needs(&self) -> Vec<String> {
        let holds = self.world.hold_needs().into_iter().map(|(need, _)| need);
        let needs = holds.chain(self.world.needs().into_iter().flat_map(|(_, needs)| needs));
        needs.map(|need| format!("{}: {}", need.title, need.button)).collect()
    }

    fn news(&self) -> Option<News> {
        let events = self.events.iter().filter(|event| NEWSWORTHY.contains(&event.kind));
        self.world.piece(self.id).unwrap().news(&Mark::default(), events)
    }

    fn recovered(&self) -> Vec<String> {
        let lines = self.news().into_iter().flat_map(|news| news.recovered);
        lines.map(|line| format!("{} → {} ×{}", line.cause, line.how, line.times)).collect()
    }
}

#[test]
fn a_question_comes_before_a_failure_and_each_leads_with_its_own_action() {
    assert!(piece("a, b").needs().is_empty());
    let scene = piece("a, b").start().fail("a", Crashed).fail("b", Question);
    assert_eq!(scene.needs(), ["b: Unblock", "a: Retry"]);
    assert_eq!(scene.act("b", TaskCommand::Ack).needs(), ["a: Retry"]);
}

#[test]
fn a_hold_stands_for_the_tasks_that_it_caught_and_a_wait_needs_no_one() {
    let held = piece("a, b").start().fail("a", TurnAuth).fail("b", TurnAuth).needs();
    assert!(matches!(&held[..], [only] if only.ends_with(": Check Again")), "{held:?}");
    assert!(piece("a").start().fail("a", UsageLimit).needs().is_empty());
}

#[test]
fn a_hold_is_no_need_of_one_piece_and_names_all_that_it_holds_up() {
    let scene = piece("a").start().fail("a", TurnAuth).beside("shell", "$b").beside("day", "c");
    let [(_, pieces)] = &scene.world.hold_needs()[..] else { panic!("{:?}", scene.needs()) };
    let names: Vec<_> = pieces.iter().map(|piece| &piece.record().name).collect();
    assert_eq!(names, ["night", "day"]);
    assert!(scene.world.needs().is_empty());
}

#[test]
fn a_failure_that_the_policy_passed_over_leaves_only_the_review() {
    let scene = piece("$a").set("on_failure", "skip-dependents").start().fail("$a", Crashed);
    assert_eq!(scene.needs(), ["Ready for review: Open Review"]);
}

#[test]
fn a_spent_cap_leads_with_raising_it() {
    let scene = piece("a -> b").set("piece_budget_usd", "1").start();
    let scene = scene.end_with("a", finished(), |ending| ending.cost_usd = Some(1.0));
    assert_eq!(scene.needs(), ["Paused at its spending cap: Raise the Cap"]);
}

#[test]
fn a_task_that_fails_anew_is_a_new_need() {
    let key = |scene: &Scene| scene.world.needs()[0].1[0].key.clone();
    let scene = piece("a").start().fail("a", Crashed);
    let first = key(&scene);
    let scene = scene.wait(60);
    assert_eq!(key(&scene), first);
    assert_ne!(key(&scene.act("a", RETRY).fail("a", Crashed)), first);
}

#[test]
fn the_news_says_what_landed_and_how_trouble_was_overcome() {
    let scene = piece("a -> b").set("on_failure", "auto-retry").start();
    assert_eq!(scene.news(), None);
    let scene = scene.fail("a", Stalled).fail("a", Stalled).finish("a").fail("b", Crashed);
    assert_eq!(scene.news().unwrap().landed_count, 1);
    let (stalled, crashed) = (Stalled.label(), Crashed.label());
    assert_eq!(scene.recovered().len(), 1, "`b` has not landed yet");
    let scene = scene.wait(60).finish("b");
    let told = [format!("{stalled} → Resume ×2"), format!("{crashed} → Retried ×1")];
    assert_eq!(scene.recovered(), told);
}

#[test]
fn what_a_person_had_to_put_right_was_not_recovered_without_them() {
    let scene = piece("a").start().fail("a", Stalled).fail("a", Crashed);
    assert!(scene.recovered().is_empty());
    assert!(scene.act("a", RETRY).finish("a").recovered().is_empty());
}

#[test]
fn a_report_lasts_through_a_visit_and_the_next_begins_where_that_ended() {
    let minute = |minutes: u32| Time::from_unix_ms(i64::from(minutes) * 60_000);
    let mark = |at| Mark { at: Some(minute(at)), last_event: at, ..Mark::default() };
    let look = |looks: Looks, at| looks.after_look(minute(at), mark(at));
    let looks = [10, 600, 610, 620].into_iter().fold(Looks::default(), look);
    assert_eq!(looks.report_begins(minute(630)).last_event, 10);
    assert_eq!(looks.report_begins(minute(700)).last_event, 620);
    assert_eq!(Looks::dismissed(mark(630)).report_begins(minute(631)).last_event, 630);
}

#[test]
fn only_a_wait_of_over_an_hour_is_a_notice_and_no_wait_is_a_recovery_yet() {
    for (minutes, expected) in [(59, vec![]), (61, vec![NoticeKind::Wait])] {
        let scene = piece("a").start();
        let reset = scene.now.wall.plus(Duration::from_secs(minutes * 60));
        let scene =
            scene.end_with("a", failed(UsageLimit), |ending| ending.resets_at = Some(reset));
        let items = scene.world.notice_items(scene.now.wall);
        assert_eq!(Vec::from_iter(items.iter().map(|item| item.kind)), expected);
        assert!(scene.recovered().is_empty());
    }
}

#[test]
fn a_repair_that_ends_in_a_question_is_no_recovery_and_two_repairs_are_two() {
    let failing = || piece("a").start().fail("a", ReviewRejected);
    assert!(failing().fail("a", Question).recovered().is_empty());
    assert_eq!(failing().fail("a", ReviewRejected).finish("a").news().unwrap().recovered_count, 2);
}
