//! Names stay names, and other people's text cannot steer the terminal.

use reprise_testkit::{Run, Sandbox, binary};
use serde_json::json;

use crate::assert_says;

#[test]
fn the_command_that_is_offered_works_when_pasted_into_a_shell() {
    for (name, id) in [
        ("night shift", "it's \"quoted\""),
        ("$(mark injected)", "`mark injected`; *"),
        ("-n", "--json"),
        ("夜勤/π", "../ü"),
    ] {
        let sandbox = Sandbox::new().with_program("reprise", &binary("reprise"));
        let repo = sandbox.root().join("-a $(mark injected) 'repo'");
        let repo = repo.to_str().unwrap();
        sandbox.git(&["clone", "--quiet", ".", repo]);
        let command = r#"released fix && mark id "$REPRISE_PIECE $REPRISE_TASK" && touch made"#;
        let (name_text, id_text) = (json!(name), json!(id));
        let toml = format!("name = {name_text}\n[[task]]\nid = {id_text}\ncommand = '{command}'");
        sandbox.write("-my piece.toml", &toml);

        let said =
            sandbox.reprise(&["run", "--repo", repo, "--", "-my piece.toml"]).exits(1).stdout;
        let offered = said.lines().find_map(|line| line.trim().strip_prefix("Retry:")).unwrap();
        sandbox.release("fix");
        Run::of(sandbox.command("sh").args(["-c", offered])).success();

        sandbox.reprise(&["wait", name, "--repo", repo]).success();
        assert_eq!(sandbox.marks("id"), [format!("{name} {id}")]);
        assert!(sandbox.marks("injected").is_empty());
    }
}

#[test]
fn an_id_and_a_message_may_start_with_a_dash() {
    let sandbox = Sandbox::new();
    sandbox.run("p", "[[task]]\nid = '-x y'\ncommand = 'false'").exits(1);
    let message = "--use the other one";
    sandbox.reprise(&["continue", "p", "-x y", "-m", message, "--json"]).refused("not_offered");
    sandbox.reprise(&["skip", "p", "-x y", "--json"]).success();
    sandbox.expect_at_rest("p", "review: -x y skipped");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let evil = "\x1b[2J\x1b]0;title\x07\u{9b}31m\u{202e}\x08\x7f\rwords";
    let evil_text = json!(evil).to_string().replace('\x7f', "\\u007f");
    sandbox.commit("evil.txt", evil);
    let file = sandbox.piece_file(
        "p",
        &format!(
            "goal = {evil_text}\nflow.model = {evil_text}\n\
             [[task]]\nid = 'a'\ntitle = {evil_text}\ncommand = 'cat evil.txt >&2; false'\n\
             [[task]]\nid = 'b\u{202e}'\ncommand = 'false'"
        ),
    );
    let bad_file = sandbox.piece_file("bad", &format!("{evil_text} = 1"));
    for (args, shown) in [
        (&["run", &file][..], "words"),
        (&["status", "p"], "words"),
        (&["events"], "words"),
        (&["transcript", "p", "a"], "words"),
        (&["config", "p"], "words"),
        (&["export", "p"], "words"),
        (&["run", &bad_file], "words"),
        (&["status", evil], "words"),
        (&["status", "--repo", evil], "words"),
        (&[evil], "unrecognized"),
    ] {
        for options in [&[][..], &["--json"]] {
            let run = sandbox.reprise(&[args, options].concat());
            let printed = format!("{}{}", run.stdout, run.stderr);
            let steers = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
            assert!(!printed.contains(steers), "{args:?} printed {printed:?}");
            assert_says(&printed, &[shown]);
        }
    }
    assert_eq!(sandbox.status("p")["goal"], evil);
}
