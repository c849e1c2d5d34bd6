//! A known secret that a process says is stored and shown nowhere.

use reprise_testkit::claude::{bash, say};
use reprise_testkit::{Run, Sandbox};

use crate::piece::{P, act, piece};
use crate::{agent_task, sh};

const SECRET: &str = "made-up-api-token";
const INCLUDED: &str = "made-up-password";

#[test]
fn it_is_in_no_record_transcript_or_draft() {
    let (sandbox, model) =
        Sandbox::new().with_pasta().with_var("MY_API_TOKEN", SECRET).with_claude();
    sh(&sandbox, &format!("echo .env > .gitignore; cp .gitignore .worktreeinclude; git add .; git commit -qm Include
                           echo DB_PASSWORD={INCLUDED} > .env; git init -q --bare ../remote.git; git remote add origin ../remote.git"));
    let both = "$MY_API_TOKEN $(cat .env)";
    let reports = format!(
        r#"reprise report decision "used {both}"; reprise report stage "at {both}"; echo {both}; touch a"#
    );
    model.script("a", [vec![bash(&reports), say(&format!("Done with {SECRET}."))]]);
    let piece = piece()
        .flow("allow", ["$MY_API_TOKEN"])
        .flow("verdict", false)
        .flow("on_failure", "skip-dependents");
    let piece = piece.task("fails", &format!("echo {both} >&2; false"));
    let piece =
        piece.task("asks", &format!(r#"reprise report blocked --question "Is {both} right?""#));
    let piece = piece.writer("gated").with("gate", format!("echo {both}; false"));
    sandbox.run(P, &(piece.toml() + &agent_task("a", "claude"))).exits(1);
    ["fails", "asks", "gated"].iter().for_each(|id| act(&sandbox, &format!("skip p {id}")));
    sandbox.reprise(&["wait", P]);

    for command in [
        "status p --json",
        "events p",
        "review p --json",
        "transcript p a",
        "transcript p a --json",
        "transcript p a --search used",
        "transcript p fails",
        "pr p --print",
    ] {
        let shown = sandbox.reprise(&Vec::from_iter(command.split(' '))).stdout;
        assert!(
            shown.contains("[secret]") && !shown.contains(SECRET) && !shown.contains(INCLUDED),
            "{command}: {shown}"
        );
    }
    let mut grep = sandbox.command("grep");
    grep.args([
        "-rl",
        "-D",
        "skip",
        "--exclude-dir=programs",
        "--exclude-dir=launches",
        "--exclude-dir=worktrees",
        "--exclude-dir=sandboxes",
    ]);
    assert_eq!(Run::of(grep.args(["-e", SECRET, "-e", INCLUDED]).arg(sandbox.data())).stdout, "");
    // A later engine may not know the secrets, so they must be gone from the output files too.
    for log in sandbox.launches().iter().flat_map(|it| [it.stdout_path(), it.stderr_path()]) {
        let output = std::fs::read_to_string(&log).unwrap();
        assert!(!output.contains(SECRET) && !output.contains(INCLUDED), "{log:?}: {output}");
    }
}
