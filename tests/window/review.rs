//! The Review tab, from the verdict to the merge.

use std::fs;

use reprise_testkit::claude::{bash, say};
use serde_json::json;

use crate::window::{Window, sandbox};

const BEFORE: &str = r#"use std::io::{self, Write};

/// Writes one row.
pub fn row(out: &mut impl Write, fields: &[&str]) -> io::Result<()> {
    let line = fields.join(";");
    writeln!(out, "{line}")
}
"#;

const PIECE: &str = r#"
goal = "Export any report as CSV.\n@script mend"
flow = { gate = "test -f src/export.rs", verdict = true }

[[task]]
id = "writer"
title = "Write rows as RFC 4180 has them, with a comma between the fields and no other mark"
command = '''
sed -i 's/";"/","/; s/Writes one row./&\n\/\/\/ <img src=x> A field is "quoted" if need be./' src/export.rs
reprise report decision "A comma parts the fields, in every locale."
'''

[[task]]
id = "fixtures"
title = "Fixtures"
needs = ["writer"]
command = '''
mkdir tests; for n in $(seq 1000); do echo $n > tests/case-$n.csv; done; seq 30000 > long.txt
printf '\0' > logo.png; head -c 5000000 /dev/zero > dump.sql; mv README.md GUIDE.md
'''

[[task]]
id = "docs"
needs = ["fixtures"]
command = "echo The generator is missing. >&2; false"
"#;

#[test]
fn a_large_piece_is_read_followed_up_pushed_and_merged() {
    let (sandbox, model) = sandbox().with_tool("seq").with_claude();
    let finding =
        json!({"text": "A comma in a field is not quoted.", "path": "src/export.rs", "line": 6});
    let summary = "It exports CSV, but the manual does not say so.";
    let verdict = json!({"outcome": "ready_with_gaps", "summary": summary, "findings": [finding]});
    let answer = json!({"tool": "StructuredOutput", "input": verdict});
    model.script("verdict", [vec![answer, say("Done.")]]);
    model.script("mend", [vec![bash("echo '// Quoted.' >> src/export.rs"), say("Quoted them.")]]);
    sandbox.commit("src/export.rs", BEFORE);
    let (sandbox, _forge) = sandbox.with_forge(reprise_testkit::forge::GITLAB);
    sandbox.run("p", PIECE).exits(1);
    sandbox.reprise(&["advance", "p"]).success();
    sandbox.expect_at_rest("p", "review: writer done, fixtures done, docs failed");

    let window = Window::open(&sandbox);
    let (all, dialog, files) = (window.all(), window.dialog(), window.part("Changed files"));
    all.shows("Ready for review, with 1 hole").shows("1005 files").shows("in every locale");
    window.part("Verdict").shows("Ready with gaps").shows(summary);
    window.picture("review-summary");
    files.lacks("case-999.csv").press("logo.png");
    all.shows("A binary file");
    files.press("dump.sql");
    all.shows("Too large to show");
    window.picture("review-large");
    files.press("long.txt");
    all.shows("10000 more lines").lacks("19999").fill("Filter the files", "case-999");
    files.press("tests/case-999.csv");
    window.part("Changes to tests/case-999.csv").shows("999");

    all.press("Summary").press("src/export.rs:6");
    let lines = window.part("Changes to src/export.rs");
    lines.shows("<img src=x>").shows("From the verdict").press("Comment on line 7");
    lines.fill("Comment", "End each row with CRLF.");
    window.expect_highlighting();
    window.picture("review-unified");
    window.part("Whose changes to list").choose("2 Fixtures");
    files.shows("logo.png").lacks("export.rs");
    all.press("Summary");
    window.part("Done").press("Changes");
    all.press("Side by Side");
    window.picture("review-split");
    lines.holds("Comment", "End each row with CRLF.").press("Add Follow-up Task");
    sandbox.expect_at_rest("p", "review: writer done, fixtures done, docs failed, follow-up done");
    model.last_request("mend").expect(&["line 7 of `src/export.rs`", "End each row with CRLF."]);

    all.press("Summary").press("Update from Base").shows("Up to date").press("Dismiss");
    all.press("Pull Request…");
    dialog.holds("Title", "Export any report as CSV").shows("It has 1 hole");
    window.picture("review-pull-request");
    dialog.press("Push and Open").closes();
    all.shows("Pull request #1").shows("View on GitLab");

    let mine = sandbox.write("long.txt", "mine");
    all.press("Merge…");
    dialog.choose("Squash").press("Squash").shows("would overwrite uncommitted work");
    window.picture("review-merge");
    fs::remove_file(mine).unwrap();
    dialog.press("Squash").closes();
    all.shows("Merged into main");
    assert!(sandbox.file_at("main", "src/export.rs").unwrap().ends_with("// Quoted."));
}

#[test]
fn what_the_base_has_lost_is_named_confirmed_or_dropped() {
    let sandbox = sandbox();
    sandbox.git(&["branch", "release"]);
    sandbox.commit("feature.rs", "soon");
    sandbox.commit(".env", "KEY=1");
    sandbox.git(&["remote", "add", "origin", "../bare"]);
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'echo a > a.txt'").success();
    sandbox.git(&["reset", "--quiet", "--hard", "HEAD~"]);

    let window = Window::open(&sandbox);
    let (all, dialog, files) = (window.all(), window.dialog(), window.part("Changed files"));
    all.shows("1 commit that its base has since lost").shows("That would change .env.");
    files.shows(".env").lacks("feature.rs");
    window.picture("review-extras");
    window.part("Target to compare with").choose("into release");
    all.shows("2 commits from its base, which release lacks");
    files.shows("feature.rs");
    all.press("Merge…");
    dialog.holds("Target branch", "release").shows("It changes 3 files in release");
    dialog.choose("Merge that too");
    window.picture("review-merge-extras");
    dialog.press("Cancel").closes();
    window.part("Target to compare with").choose("into main");
    all.shows("has since lost").press("Pull Request…");
    dialog.shows("Write .env").shows("Push that too").press("Cancel").closes();

    all.press("Drop Their Changes").shows("No file changes with that");
    sandbox.expect_at_rest("p", "review: a done, sync done");
    all.press("Merge…");
    dialog.shows("It changes 1 file in main").lacks("Merge that too").press("Squash").closes();
    all.shows("Merged into main");
    assert_eq!(sandbox.git(&["log", "--oneline", "main", "--", ".env"]), "");
}

impl Window<'_> {
    /// The content security policy lets the highlighter load and run.
    fn expect_highlighting(&self) {
        self.at("//*[contains(@style, '--code-token-keyword')]").shows("use");
    }
}
