//! `reprise report`: with no engine, many at once, and too late.

use reprise_testkit::{Run, Sandbox};

use crate::piece::{act, commands, file_of, live_launch};

#[test]
fn reports_need_no_engine_and_none_is_lost_among_many() {
    let sandbox = Sandbox::new().with_pasta();
    let command = "hold before; reprise report stage 'Reading the schema'
        for n in 1 2 3 4 5 6 7 8; do reprise report decision \"Choice $n\" & done; wait
        reprise report blocked --question 'Which table?'; hold after";
    sandbox.start("p", &commands("", &[("a", command)]));
    sandbox.wait_for_mark("before", 1);
    sandbox.kill_engine("KILL");
    sandbox.release("before");
    sandbox.wait_for_mark("after", 1);
    assert_eq!(sandbox.engine_pid(), None);

    let shows_stage = || sandbox.task("p", "a")["stage"] == "Reading the schema";
    sandbox.wait_until("the card shows the stage", shows_stage);
    sandbox.release("after");
    let task = &sandbox.expect_at_rest("p", "halted: a blocked")["tasks"][0];
    assert_eq!(task["failure"]["kind"], "question");
    assert_eq!(task["failure"]["reason"], "Which table?");
    assert_eq!(task["attempts"][0]["decisions"].as_array().unwrap().len(), 8);
}

#[test]
fn the_card_follows_the_stages_of_a_live_command() {
    let sandbox = Sandbox::new().with_pasta();
    let command = "for stage in one two; do reprise report stage $stage; hold $stage; done";
    sandbox.start("p", &commands("", &[("a", command)]));
    for stage in ["one", "two"] {
        sandbox.wait_until("the card shows it", || sandbox.task("p", "a")["stage"] == stage);
        sandbox.release(stage);
    }
    assert!(sandbox.expect_at_rest("p", "review: a done")["tasks"][0]["stage"].is_null());
}

#[test]
fn a_late_report_of_a_replaced_attempt_changes_nothing() {
    let sandbox = Sandbox::new().with_pasta();
    sandbox.start("p", &commands("", &[("a", "hold $REPRISE_ATTEMPT; touch a.txt")]));
    let replaced = live_launch(&sandbox, "a");
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest("p", "halted: a stopped");
    act(&sandbox, "retry p a");
    sandbox.wait_for_mark("2", 1);

    let folder = file_of(&replaced, "");
    for report in ["stage Late", "decision Late", "blocked --question Late?", "blocked --host Late"]
    {
        let mut late = sandbox.reprise_command(&["report", "--json"]);
        late.args(report.split(' ')).env("REPRISE_LAUNCH", &folder);
        Run::of(&mut late).refused("stale_view");
    }
    sandbox.release("2");
    let status = sandbox.expect_at_rest("p", "review: a done");
    assert!(!status.to_string().contains("Late"), "{status:#}");
}
