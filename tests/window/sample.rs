//! The sample piece, from the first screen to Review and once more.

use crate::window::{ENTER, Window, sandbox};

#[test]
fn the_sample_fails_three_ways_and_is_brought_to_review() {
    let sandbox = sandbox();
    let window = Window::open(&sandbox);
    let all = window.all();
    all.press("Start the Sample Piece");
    window.header().shows("Scripted sample").shows("Halted");

    let writer = window.part("3 CSV writer");
    writer.shows("Turn error · temporary").offers(&["3 CSV writer", "Continue", "Retry"]);
    window.part("4 Column picker").shows("Process crashed").lacks("Continue");
    window.part("5 Date formats").shows("Turn error · content filter");
    window.action_bar().shows("Continue to Review (3 failed) →").shows("Retry All Failed (3)");
    writer.press("3 CSV writer");
    window.part("Inspector").shows("Retry Fresh").shows("csv.sh").shows("6 Export command");
    window.picture("piece");

    all.press("Tasks").fill("Filter tasks", "turn error");
    window.part("Tasks").shows("5 Date formats").lacks("4 Column picker");
    window.picture("tasks");
    all.press("Events");
    window.part("Events, newest first").shows("3 CSV writer");
    window.picture("events");

    all.press("Graph");
    window.part("Inspector").press("Open Agent View");
    all.shows("The agent stopped").shows("Scripted agent");
    window.part("Transcript").shows("529");
    all.press("Next error");
    window.part("Transcript").shows("FAILED");
    window.picture("agent");
    all.press("Changes");
    window.part("Changed files").shows("csv.sh");
    window.picture("agent-changes");
    all.press("Transcript").fill("Message to the agent", &format!("Carry on, please.{ENTER}"));
    all.lacks("The agent stopped").shows("Landed");
    window.picture("agent-landed");
    window.header().shows("Attempt 1 of 1").press("csv-export");

    window.action_bar().press("Retry All Failed (2)");
    all.press("Open Review").shows("7 of 7");
    window.part("Changed files").shows("csv.sh").shows("dates.md");
    window.picture("review");

    window.part("Done").press("Run Again");
    window.dialog().shows("Run Agent Again?").shows("The old attempt is kept");
    window.picture("run-again");
    window.dialog().press("Run Task 1 Again").closes();
    all.press("Graph");
    window.part("1 Row model").press("1 Row model");
    window.part("Inspector").shows("2 · ");
    all.shows("Ready for review");
    window.part("3 CSV writer").press("3 CSV writer");
    window.part("Inspector").shows("1 · Landed").lacks("2 · ");
}
