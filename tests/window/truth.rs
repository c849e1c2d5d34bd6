//! A screen says what git and the rules say.

use std::fs;
use std::path::PathBuf;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{commit, say};
use serde_json::json;

use crate::window::{Window, sandbox};

const FAILS: &str = "[[task]]\nid = 'a'\ncommand = 'touch first.txt second.txt; false'\n";

fn worktree(sandbox: &Sandbox) -> PathBuf {
    sandbox.task("p", "a")["worktree"].as_str().unwrap().into()
}

#[test]
fn work_done_is_what_landed_also_after_a_second_run_is_skipped() {
    let sandbox = sandbox();
    sandbox.run("p", FAILS).exits(1);
    fs::rename(worktree(&sandbox).join("second.txt"), worktree(&sandbox).join("by-hand.txt"))
        .unwrap();
    sandbox.reprise(&["complete", "p", "a", "--yes"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    let window = Window::open(&sandbox);
    let inspector = window.part("Inspector");
    window.all().press("Graph");
    window.part("1 a").press("1 a");
    inspector.shows("Work done").shows("by-hand.txt").press("Open Agent View");
    window.all().press("Changes");
    window.part("Changed files").shows("by-hand.txt").lacks("second.txt");

    sandbox.reprise(&["again", "p", "a", "--yes"]).success();
    sandbox.expect_at_rest("p", "halted: a failed");
    sandbox.reprise(&["skip", "p", "a", "--yes"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    window.by_palette("1 a", "1 a");
    inspector.shows("1 · Landed").shows("by-hand.txt").lacks("left it out");
}

#[test]
fn the_snapshot_that_retry_fresh_took_can_be_restored() {
    let sandbox = sandbox();
    sandbox.run("p", FAILS).exits(1);
    sandbox.write(worktree(&sandbox).join("by-hand.txt"), "mine");
    sandbox.reprise(&["retry", "p", "a", "--fresh", "--yes"]).success();
    sandbox.expect_at_rest("p", "halted: a failed");
    let window = Window::open(&sandbox);
    window.part("1 a").press("1 a");
    window.part("Snapshots").shows("Extra Snapshot 1 · 3 edits");
    window.picture("snapshots");
    window.part("Snapshots").press("Restore Extra Snapshot 1");
    window
        .dialog()
        .fill("New folder", "~/restored")
        .press("Restore")
        .shows("The snapshot is checked out");
    assert!(sandbox.home().join("restored/by-hand.txt").exists());
}

#[test]
fn a_halted_pieces_preview_starts_from_its_state_and_a_limit_can_be_turned_off() {
    let sandbox = sandbox();
    sandbox.reprise(&["config", "--project", "piece_budget_usd=5"]).success();
    sandbox.run("p", &format!("{FAILS}[[task]]\nid = 'b'\ncommand = 'false'")).exits(1);
    let window = Window::open(&sandbox);
    let (preview, dialog) = (window.part("If this task fails"), window.dialog());
    window.by_palette("configure", "Configure Piece");
    preview
        .shows("Task 2 would wait for you")
        .shows("stays halted")
        .lacks("still land")
        .lacks("Gate failed");
    window.picture("preview-halted");

    dialog
        .press("Budgets")
        .fill("Cap for the piece", "lots")
        .press("Save")
        .shows("Cap for the piece: ");
    dialog.fill("Cap for the piece", "\u{e003}").press("Save").closes();
    assert!(sandbox.status("p")["budget_usd"].is_null());
}

#[test]
fn a_reviewers_finding_is_followed_up_once_and_cards_show_no_raw_markdown() {
    let (sandbox, model) = sandbox().with_claude();
    let finding = json!({"text": "**Quote** the fields.", "path": "a.txt", "line": 1});
    let opinion = json!({"outcome": "approved", "summary": "Fine.", "findings": [finding]});
    model.script("a", [vec![commit("a.txt"), say("**Added** a file.")]]);
    model.script(
        "a.review",
        [vec![json!({"tool": "StructuredOutput", "input": opinion}), say("Done.")]],
    );
    sandbox
        .run(
            "p",
            "flow = { review = true, verdict = false }\n[[task]]\nid = 'a'\nbrief = '@script a'",
        )
        .success();
    let window = Window::open(&sandbox);
    let all = window.all();
    all.shows("Quote the fields.").lacks("**").press("Follow Up").shows("Follow-up: task 2");
    all.press("Needs You").shows("Added a file.");
    window.by_palette("p", "p").by_palette("show review", "Show Review");
    all.shows("Follow-up: task 2").lacks("Follow Up");
}

#[test]
fn a_search_follows_a_transcript_that_grows_and_a_path_may_begin_at_home() {
    let sandbox = sandbox();
    let line = json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "A needle."}]}});
    let file = sandbox.write(sandbox.home().join("live.jsonl"), &format!("{line}\n"));
    let window = Window::open(&sandbox);
    let all = window.all();
    all.press("Transcripts").fill("Transcript file", "~/live.jsonl").press("Open");
    all.fill("Search this transcript", "needle").shows("1 of 1");
    std::io::Write::write_all(
        &mut fs::File::options().append(true).open(file).unwrap(),
        format!("{line}\n").as_bytes(),
    )
    .unwrap();
    all.shows("1 of 2");
}

#[test]
fn a_wide_graph_opens_on_its_first_unfinished_task() {
    let sandbox = sandbox();
    let task = |id: u32| {
        let status = if id < 30 { "done" } else { "pending" };
        json!({"id": id, "title": "Step", "status": status, "dependencies": Vec::from_iter((id > 1).then(|| id - 1))})
    };
    sandbox.write("tasks.json", &json!({"tasks": Vec::from_iter((1..40).map(task))}).to_string());
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    let is_in_sight = "(box => element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + 9)))(element.getBoundingClientRect())";
    let shows_it = || window.run_on("//*[@aria-label='30 Step']", is_in_sight) == Ok(json!(true));
    all.press("From a File").fill("Plan or piece file", "tasks.json").press("Read File");
    all.until("the preview shows task 30", shows_it).press("Save Draft");
    window.header().shows("Draft");
    all.until("the graph shows task 30", shows_it);
}

#[test]
fn two_repositories_with_one_name_are_told_apart() {
    let sandbox = sandbox();
    sandbox.git(&["clone", "--quiet", ".", "../elsewhere/repo"]);
    let file = sandbox.piece_file("p", "[[task]]\nid = 'a'\ncommand = 'true'");
    for repo in [".", "../elsewhere/repo"] {
        sandbox.reprise(&["--repo", repo, "import", &file]).success();
    }
    let window = Window::open(&sandbox);
    window.by_palette("settings of elsewhere", "Settings of elsewhere/repo");
    window.part("Settings of").shows("Project elsewhere/repo");
}
