//! `report`, and the commands that resolve a block.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{LANDS, assert_holds, assert_says, paste};

fn task(command: &str) -> String {
    format!("[[task]]\nid = 'a'\ncommand = {}\n", json!(command))
}

#[test]
fn questions_block_the_task_and_come_with_the_command_that_answers() {
    let sandbox = Sandbox::new();
    let ask = "reprise report blocked --question 'Which port?' 'TLS?' --question 'Since when?'";
    sandbox.run("p", &task(&format!("released fix || mark told \"$({ask})\"; touch a"))).exits(1);
    assert_says(&sandbox.marks("told")[0], &["End your turn"]);
    let said = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&said, &["Needs an answer", "? Which port?\n", "? TLS?\n", "? Since when?\n"]);
    assert_says(&said, &["reprise unblock p a -m 'YOUR ANSWER'"]);

    let piece = sandbox.reprise(&["ack", "p", "a", "--json"]).success().json();
    assert_holds(&piece["tasks"][0], &json!({"state": "blocked", "acknowledged": true}));
    assert_says(&sandbox.reprise(&["status", "p"]).success().stdout, &["acknowledged"]);

    sandbox.release("fix");
    paste(&sandbox, &said, "Unblock:").success();
    sandbox.expect_at_rest("p", "review: a done");
    for command in ["unblock", "ack", "approve"] {
        sandbox.reprise(&[command, "p", "a", "--json"]).refused("not_offered");
    }
}

#[test]
fn unblocking_with_a_rebase_brings_in_what_landed_and_keeps_the_edits() {
    let sandbox = Sandbox::new();
    let command = "if released fix; then cat draft.txt key.txt > a.txt; \
                   else echo draft > draft.txt; reprise report blocked --host 'the key'; fi";
    sandbox.run("p", &task(command)).exits(1);
    let failure = json!({"kind": "host_block", "reason": "the key"});
    assert_holds(&sandbox.task("p", "a"), &json!({"state": "blocked", "failure": failure}));
    sandbox.reprise(&["add", "p", "key", "--command", "echo key > key.txt"]).success();
    sandbox.expect_at_rest("p", "halted: a blocked, key done");

    sandbox.release("fix");
    sandbox.reprise(&["unblock", "p", "a", "--rebase"]).success();
    sandbox.expect_at_rest("p", "review: a done, key done");
    assert_eq!(sandbox.landed("p", "a.txt").as_deref(), Some("draft\nkey"));
}

#[test]
fn a_protected_path_comes_with_the_command_that_approves_it() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", &format!("flow.protected = ['a.txt']\n{LANDS}"));
    let said = sandbox.reprise(&["run", &file]).exits(1).stdout;
    assert_says(&said, &["Protected path changed", "a.txt"]);
    assert_eq!(sandbox.landed("p", "a.txt"), None);
    paste(&sandbox, &said, "Approve:").success();
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn stages_and_decisions_are_shown_and_need_no_engine() {
    let sandbox = Sandbox::new();
    let command = "hold begin; reprise report stage 'Counting sheep' \
                   && reprise report decision 'Chose UTF-8.' \
                   && mark told \"$(reprise report anomaly spec-gap --key bom 'No word.' --json)\" \
                   && hold end";
    sandbox.start("p", &task(command));
    sandbox.wait_for_mark("begin", 1);
    sandbox.reprise(&["engine", "stop"]).success();
    sandbox.release("begin");
    sandbox.wait_for_mark("end", 1);
    assert_eq!(sandbox.engine_pid(), None);
    let anomaly = json!({"type": "anomaly", "kind": "spec-gap", "key": "bom", "text": "No word."});
    let told = serde_json::from_str(&sandbox.marks("told")[0]).unwrap();
    assert_holds(&told, &json!({"recorded": [anomaly], "next": "*"}));

    sandbox.wait_until("the stage is shown", || {
        sandbox.reprise(&["status", "p"]).success().stdout.contains("Counting sheep")
    });
    sandbox.release("end");
    assert_says(
        &sandbox.reprise(&["wait", "p"]).success().stdout,
        &["Decisions", "a: Chose UTF-8."],
    );
}

#[test]
fn a_bad_report_gets_a_clear_error_and_fails_no_task() {
    let sandbox = Sandbox::new();
    let cases = [
        ("stage", "<TEXT>"),
        ("stage ' '", "empty"),
        ("blocked", "--question"),
        ("blocked --question 'Sound?' ''", "empty"),
        ("blocked --question why --host what", "cannot be used with"),
        ("anomaly smell --key k text", "workaround, debt, assumption, spec-gap, outage"),
        ("anomaly debt text", "--key"),
    ];
    let call = |(line, _)| {
        format!(
            "said=$(reprise report --json {line} 2>&1); mark code $?; \
                                    mark said \"$(printf %s \"$said\" | tr -d '\\\\')\"\n"
        )
    };
    sandbox.run("p", &task(&cases.map(call).concat())).success();
    assert_eq!(sandbox.marks("code"), cases.map(|_| "2"));
    for (said, (_, cause)) in sandbox.marks("said").iter().zip(cases) {
        assert_says(said, &["bad_usage", cause]);
    }
}

#[test]
fn a_report_from_outside_a_task_is_refused_and_makes_no_data_folder() {
    let sandbox = Sandbox::new();
    let said = sandbox.reprise(&["report", "stage", "Lost"]).exits(2).stderr;
    assert_says(&said, &["not inside a running task"]);
    assert!(!sandbox.data().exists());
}
