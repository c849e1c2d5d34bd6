//! The viewer, on files of any size and on two attempts.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::window::{ENTER, Window, sandbox};

const CLAUDE: &str = include_str!("../fixtures/transcripts/claude-saved.jsonl");
const CODEX: &str = include_str!("../fixtures/transcripts/codex-saved.jsonl");
const LIST: &str = "//*[@aria-label='Transcript']";
const FOUND: &str = "//*[@aria-label='Transcript']//*[@aria-current='true']";
const SEARCH: &str = "Search this transcript";

fn say(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn command(id: usize, output: &str, is_error: bool) -> String {
    let input = json!({"command": format!("make step-{id}.")});
    let call = json!({"type": "tool_use", "id": format!("c{id}"), "name": "Bash", "input": input});
    let call = json!({"type": "assistant", "message": {"content": [call]}});
    let result = format!(
        r#"{{"type":"tool_result","tool_use_id":"c{id}","content":"{output}","is_error":{is_error}}}"#
    );
    format!("{call}\n{{\"type\":\"user\",\"message\":{{\"content\":[{result}]}}}}\n")
}

impl Window<'_> {
    fn open_transcript(&self, file: &Path) {
        let all = self.all();
        all.press("Transcripts").fill("Transcript file", file.to_str().unwrap()).press("Open");
    }

    /// Scrolls a few screens at a time until this step of the long transcript has gone by.
    #[track_caller]
    fn scroll_past(&self, step: u32, pixels: i32) {
        let drawn = r"Number(/step-(\d+)/.exec(element.textContent)?.[1])";
        let scroll = format!("({drawn} - {step}) * {pixels} > 0 || element.scrollBy(0, {pixels})");
        let is_past = || self.run_on(LIST, &scroll) == Ok(json!(true));
        self.all().until(&format!("scrolling passes step {step}"), is_past);
    }

    #[track_caller]
    fn has_in_sight(&self, path: &str) {
        let is_in_sight = "(({top, bottom}) => bottom > 100 && top < innerHeight - 40)\
                           (element.getBoundingClientRect())";
        self.all().until("it is in sight", || self.run_on(path, is_in_sight) == Ok(json!(true)));
    }
}

#[test]
fn a_transcript_of_200_megabytes_is_paged_and_searched() {
    let sandbox = sandbox();
    let path = sandbox.root().join("long.jsonl");
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let noise = format!("{}\\n", "compiling one more unit ".repeat(3)).repeat(270);
    for id in 0..10_000 {
        let (output, is_error) = match id {
            700 => ("the linker gave up", true),
            300 | 9_700 => ("warning #40417", false),
            _ => (&*noise, false),
        };
        file.write_all(command(id, output, is_error).as_bytes()).unwrap();
    }
    writeln!(file, "{}", say("That was all.")).unwrap();
    file.flush().unwrap();
    assert!(path.metadata().unwrap().len() > 200_000_000);

    let window = Window::open(&sandbox);
    let (all, list, found) = (window.all(), window.at(LIST), window.at(FOUND));
    window.open_transcript(&path);
    list.shows("step-0.");
    window.scroll_past(70, 3000);
    all.press("Next error");
    found.shows("the linker gave up");
    window.has_in_sight(FOUND);

    all.fill(SEARCH, "#40417");
    found.shows("step-300.");
    all.shows("1 of 2").press("Previous match").shows("2 of 2");
    found.shows("step-9700.");
    window.has_in_sight(FOUND);
    window.picture("transcript-long");

    all.press("Follow");
    list.shows("That was all.");
    window.scroll_past(9880, -3000);
    all.press("Follow");
    writeln!(file, "{}", say("And one thing more.")).and_then(|()| file.flush()).unwrap();
    list.shows("And one thing more.");
    all.press("To the Start");
    list.shows("step-0.");
}

#[test]
fn saved_conversations_are_listed_and_what_an_agent_wrote_stays_text() {
    let sandbox = sandbox();
    let window = Window::open(&sandbox);
    let (all, list) = (window.all(), window.at(LIST));
    all.press("Transcripts").shows("No saved conversations");
    window.picture("transcripts-empty");
    sandbox.write(sandbox.home().join(".claude/projects/-shop/c1.jsonl"), CLAUDE);
    sandbox.write(sandbox.home().join(".codex/sessions/2026/03/02/rollout.jsonl"), CODEX);
    all.fill("Find a conversation", "shop").shows("Rename the basket");
    window.picture("transcripts");

    all.choose("Round the totals on the invoice");
    list.shows("Thought for 8 s").shows("1 call · 45 s").lacks("Only the invoice.");
    window.at("//pre//span[contains(@style, 'keyword')]").shows("fn");
    window.picture("transcript");
    all.fill(SEARCH, "invoice.rs").shows("1 of 1");
    window.at(FOUND).shows("Grep").shows("src/invoice.rs");
    window.picture("transcript-search");
    all.fill(SEARCH, &format!("half cents{ENTER}"));
    window.at(FOUND).shows("Verdict: revise");
    window.picture("transcript-answer");
    window.run_on(&format!("{FOUND}//*[@aria-label='Raw JSON']"), "element.focus()").unwrap();
    window.at(FOUND).press("Raw JSON");
    window.dialog().shows("\"name\": \"StructuredOutput\"").shows("\"tool_use_id\": \"t6\"");
    window.picture("transcript-raw");
    window.dialog().press("Close").closes();
    all.choose("Edits");
    list.shows("src/total.rs").lacks("cargo test");

    window.open_transcript(&sandbox.write(sandbox.root().join("notes.txt"), "Buy milk.\n"));
    window.alert().shows("is not a transcript of Claude Code or Codex");
    window.picture("transcript-refused");

    let markup = "<img src=x> <script>1</script> [go](javascript:1) ![chart](https://example.com/c.png) \
                  \x1b]0;title\x07\x1b[31mplain";
    let huge = command(1, &("x".repeat(10 << 20) + " the very end"), false);
    let awkward = format!("{}\n{huge}{{\"type\":\"assis", say(markup));
    window.open_transcript(&sandbox.write(sandbox.root().join("awkward.jsonl"), &awkward));
    list.shows("<img src=x> <script>1</script> go [image: chart] plain");
    list.shows("A line that could not be read");
    let live = "element.querySelectorAll('img, script, a:not([href^=https])').length";
    assert_eq!(window.run_on(LIST, live), Ok(json!(0)));
    window.picture("transcript-awkward");
    list.press("Show All of It");
    window.dialog().press("Last Part").shows("the very end");
}

#[test]
fn two_attempts_show_side_by_side() {
    let sandbox = sandbox();
    let piece = "[flow]\non_failure = 'halt'\n[[task]]\nid = 'a'\ntitle = 'Build'\n\
                 command = 'echo \"gave up in attempt $REPRISE_ATTEMPT\"; exit 1'";
    sandbox.start("p", piece);
    let window = Window::open(&sandbox);
    let all = window.all();
    all.press("Open Agent View").press("Compare attempts").shows("There is only one attempt");
    sandbox.reprise(&["retry", "p", "a"]).success();
    all.shows("Attempt 2 of 2").fill(SEARCH, "up in attempt 2").shows("1 of 2");
    window.picture("agent-search");
    all.press("Compare attempts");
    window.part("Left transcript").shows("gave up in attempt 1");
    window.part("Right transcript").shows("gave up in attempt 2");
    window.picture("agent-compare");
}
