//! What a person reads when a piece has come to rest.

use reprise_api::{Client, OpenProject, SaveDraft};
use reprise_core::Environment;
use reprise_host::DataFolder;
use reprise_testkit::{Run, Sandbox};

use crate::{FAILS, LANDS, assert_says};

#[test]
fn a_halted_piece_names_the_cause_and_the_command_that_leads() {
    let sandbox = Sandbox::new();
    let run = sandbox.reprise(&["run", &sandbox.piece_file("p", FAILS)]).exits(1);
    let status = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&status, &["halted", "a failed", "the disk is on fire", "reprise retry p a\n"]);
    assert_says(&status, &["reprise transcript p a\n", "reprise advance p\n"]);
    assert!(run.stdout.ends_with(&status), "{run}");
    assert_says(&sandbox.reprise(&["status"]).success().stdout, &["halted", "1 task needs you"]);
    sandbox.reprise(&["checkpoint", "p"]).success();
    assert_says(
        &sandbox.reprise(&["status"]).success().stdout,
        &["checkpoint", "1 task needs you"],
    );
}

#[test]
fn review_names_the_branch_and_what_was_accepted_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.run("p", FAILS).exits(1);
    sandbox.reprise(&["complete", "p", "a"]).success();
    assert_says(
        &sandbox.reprise(&["wait", "p"]).success().stdout,
        &["review", "without the gate: `a`", "branch reprise/p", "reprise merge p"],
    );
}

#[test]
fn a_piece_that_was_merged_by_hand_is_done() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    sandbox.git(&["merge", "--quiet", "reprise/p"]);
    assert_says(&sandbox.reprise(&["doctor", "--fix"]).success().stdout, &["(auto-fixed)"]);
    let said = sandbox.reprise(&["wait", "p"]).success().stdout;
    assert_says(&said, &["p  done", "reprise/p has been merged"]);
}

#[test]
fn a_large_piece_is_cut_short_but_not_its_failure() {
    let sandbox = Sandbox::new();
    let waiting = |n| format!("[[task]]\nid = 't{n}'\nneeds = ['a']\ncommand = 'true'\n");
    sandbox.run("p", &((0..500).map(waiting).collect::<String>() + FAILS)).exits(1);
    let status = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&status, &["and 453 more", "the disk is on fire", "reprise retry p a\n"]);
    assert!(status.lines().count() < 100, "{status}");
}

#[test]
fn a_failed_check_of_the_base_is_shown() {
    let sandbox = Sandbox::new();
    let gate = "[flow]\ngate = 'test -e a.txt || { echo no such luck; exit 1; }'\n";
    sandbox.start("p", &format!("{gate}{}", crate::HELD));
    sandbox.wait_until("the base has failed", || {
        sandbox.status("p")["base_check"]["state"] == "failed"
    });
    let status = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_says(&status, &["The base fails", "no such luck", "reprise wait p"]);
}

#[test]
fn a_missing_agent_cli_is_shown_with_its_fix() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", "[[task]]\nid = 'a'\nbrief = 'Write it.'");
    let run = sandbox.reprise(&["run", &file]).exits(1);
    let fix = sandbox.status("p")["holds"][0]["fix"].as_str().unwrap().to_owned();
    assert_says(&run.stdout, &["Agent never started", &fix, "reprise resume p"]);
    assert_eq!(run.stdout.matches("reprise resume p").count(), 1, "{run}");
    assert_says(&run.stderr, &["Billing: None"]);
}

#[test]
fn the_demo_says_that_it_is_scripted_and_where_it_is() {
    let sandbox = Sandbox::new();
    let outside =
        |args: &[&str]| Run::of(sandbox.reprise_command(args).current_dir(sandbox.home()));
    let said = outside(&["demo", "--detach"]).success().stdout;
    let repo = said.lines().find_map(|line| line.strip_prefix("Its repository is ")).unwrap();
    assert_says(&said, &["scripted", &format!("--repo {repo}")]);
    let project = outside(&["status", "--repo", repo, "--json"]).success().json();
    assert_eq!(project["pieces"].as_array().map(Vec::len), Some(1));
}

#[test]
fn a_draft_from_the_window_says_how_to_start_it() {
    let sandbox = Sandbox::new();
    sandbox.reprise(&["engine", "start"]).success();
    let folder = DataFolder::at(&sandbox.data()).unwrap();
    let window = Client::new(move || folder.connect(), Environment(sandbox.env().clone()));
    let path = sandbox.repo().display().to_string();
    let project = window.call(OpenProject { path }).unwrap().id;
    let spec = reprise_plans::parse(LANDS, "p").unwrap();
    window.call(SaveDraft { project, spec, replace: None }).unwrap();

    assert_says(&sandbox.reprise(&["wait", "p"]).exits(1).stdout, &["draft", "reprise start p"]);
    sandbox.reprise(&["start", "p"]).success();
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn a_project_without_pieces_says_how_to_start_one() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.reprise(&["status"]).success().stdout, &["reprise run FILE"]);
}

#[cfg(unix)]
#[test]
fn a_piece_file_can_come_through_a_pipe() {
    let sandbox = Sandbox::new().with_program("reprise", &reprise_testkit::binary("reprise"));
    let file = sandbox.piece_file("file", &format!("name = 'piped'\n{LANDS}"));
    let script = r#"cat "$0" | reprise run /dev/stdin"#;
    Run::of(sandbox.command("sh").args(["-c", script, &file])).success();
    assert_eq!(sandbox.landed("piped", "a.txt").as_deref(), Some("a"));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    for args in [&["status", "p"][..], &["events", "-f"], &["export", "p", "--json"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.reprise_command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &[][..]), "{args:?}");
    }
}
