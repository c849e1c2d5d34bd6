//! A piece's tabs, its inspector, and the settings at each level.

use std::fmt::Write;

use reprise_testkit::Sandbox;
use serde_json::{Value, json};

use crate::window::{Window, sandbox};

/// With this set, and `--no-capture`, the test of many tasks also prints how smoothly they move.
const FRAME_TIMES: &str = "REPRISE_FRAME_TIMES";

const DIAMOND: &str = r#"
flow.backoff = "50ms"
[[task]]
id = "root"
command = "echo 1 > root.txt"
[[task]]
id = "left"
needs = ["root"]
command = "echo half > half.txt; echo \"broke in attempt $REPRISE_ATTEMPT\" >&2; exit 1"
[[task]]
id = "right"
needs = ["root"]
command = "echo 3 > right.txt"
[[task]]
id = "join"
needs = ["left", "right"]
command = "echo 4 > join.txt"
[[task]]
id = "last"
needs = ["join"]
command = "echo 5 > last.txt"
"#;

impl Window<'_> {
    fn save_draft(&self, name: &str, toml: &str) {
        let file = self.sandbox.piece_file(name, toml);
        let all = self.all();
        all.press("From a File").fill("Plan or piece file", &file).press("Read File");
        all.press("Save Draft");
        self.header().shows("Draft");
    }

    /// Runs the step once a frame, and prints how long the frames took. It judges nothing.
    fn print_frame_times(&self, what: &str, step: &str) {
        if std::env::var_os(FRAME_TIMES).is_none() {
            return;
        }
        let script = format!(
            "const done = arguments[0], times = []; let last; \
             requestAnimationFrame(function next(now) {{ \
               if (last) times.push(Math.round(now - last)); last = now; {step}; \
               times.length < 30 ? requestAnimationFrame(next) : done(times.sort((a, b) => a - b)) }})"
        );
        let times = self.driver.post("execute/async", json!({"script": script, "args": []}));
        let times = times.unwrap();
        println!("{what}: median frame {} ms, slowest {} ms", times[15], times[29]);
    }
}

/// The window's sentence about the tasks that ended in this state, from the engine's record.
fn sentence(status: &Value, state: &str, ending: &str) -> String {
    let tasks = status["tasks"].as_array().unwrap().iter().filter(|task| task["state"] == state);
    let positions: Vec<_> = tasks.map(|task| task["position"].to_string()).collect();
    format!("Tasks {} {ending}", positions.join(" and "))
}

#[test]
fn the_preview_of_a_failure_agrees_with_what_then_happens() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let (all, sheet, bar) = (window.all(), window.dialog(), window.action_bar());
    let forecast = window.at("//*[@aria-label='If this task fails']//*[@role='status']");
    window.save_draft("p", DIAMOND);
    for (policy, end, states, (left_out, fate)) in [
        (
            "Skip dependents",
            "Reaches Review without it",
            "review: root done, left failed, right done, join skipped, last skipped",
            ("skipped", "would be skipped."),
        ),
        (
            "Auto-retry",
            "Halts",
            "halted: root done, left failed, right done, join pending, last pending",
            ("pending", "would wait for you."),
        ),
    ] {
        if sandbox.status("p")["state"] != "draft" {
            window.header().press("More for this piece");
            window.menu().choose("Reset");
            sheet.press("Reset Piece").closes();
            window.header().shows("Draft");
        }
        all.press("Configure Piece");
        sheet.choose(policy).choose("2 left");
        let foretold = forecast.shows(end).shows(fate).shows("Tasks 1 and 3").text().unwrap();
        let retries = window.property(&forecast.path, "querySelectorAll('.chip.go').length");
        sheet.press("Save").closes();
        bar.press("Start").shows("1 failed");

        let status = sandbox.expect_at_rest("p", states);
        for (state, ending) in [(left_out, fate), ("done", "would still land.")] {
            assert!(foretold.contains(&sentence(&status, state, ending)), "{foretold}");
        }
        let attempts = status["tasks"][1]["attempts"].as_array().unwrap();
        assert_eq!(retries, Ok(json!(attempts.len() - 1)), "{foretold}");
    }

    all.press("Timeline");
    let lane = "//*[@aria-label='Timeline']//li[contains(., '2 left')]";
    window.at(lane).shows("2 left");
    let kinds =
        "querySelectorAll('button').values().map(bar => bar.title.split(' · ', 2).join(' '))";
    let expected = ["1 Work", "1 Wait", "2 Work", "2 Wait", "3 Work", "3 Needs you"];
    let expected = json!(expected.map(|words| format!("Attempt {words}")));
    assert_eq!(window.property(lane, &format!("{kinds}.toArray()")), Ok(expected));
    window.picture("timeline");
    window.property(lane, "querySelectorAll('button')[2].click()").unwrap();
    window.part("Transcript").shows("broke in attempt 2");
}

#[test]
fn settings_reach_a_piece_from_the_app_and_the_project_and_open_its_worktree() {
    let sandbox = sandbox().with_script("xdg-terminal-exec", "mark terminal \"$PWD\"");
    sandbox.run("p", DIAMOND);
    let window = Window::open(&sandbox);
    let (all, sheet, inspector) = (window.all(), window.dialog(), window.part("Inspector"));
    all.press("Settings").press("Desktop").fill("Editor", "mark editor --wait");
    all.press("Roles").fill("Plan: model", "opus").shows("Set for the app");
    window.picture("settings-roles");
    all.press("Save").shows("Saved.");
    all.choose("Project repo").press("Checkpoints").choose("Integrate").choose("Build");
    window.at("//select[@aria-label='Verdict']").choose("Off");
    all.fill("Deadline", "soon").press("Save").shows("deadline must be");
    window.picture("settings-project");
    all.fill("Deadline", "07:30").press("Save").shows("Saved.");

    window.at("//nav").choose("p");
    window.part("2 left").press("2 left");
    inspector.press("Open in Editor");
    let worktree = sandbox.task("p", "left")["worktree"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.wait_for_mark("editor", 1), [format!("--wait {worktree}")]);
    inspector.press("Open in Terminal");
    assert_eq!(sandbox.wait_for_mark("terminal", 1), [worktree]);

    inspector.press("Configure Piece");
    sheet.press("Roles").holds("Plan: model", "opus").shows("From the app");
    window.picture("flow-roles");
    sheet.press("Checkpoints").holds("Deadline", "07:30").shows("From the project");
    window.picture("flow-checkpoints");
    assert_eq!(window.property("//*[@aria-label='Verdict']", "checked"), Ok(json!(false)));
    assert_eq!(window.property("//*[@aria-label='Review each task']", "value"), Ok(json!("")));
    assert_eq!(sandbox.status("p")["phases"], json!(["build", "integrate"]));
    sheet.press("Cancel").closes();

    window.header().press("More for this piece");
    window.menu().choose("Export");
    sheet.holds("Piece file", &sandbox.reprise(&["export", "p"]).success().stdout);
    window.picture("export");
}

/// Ten chains side by side, each with links to the next.
fn many_tasks(count: usize) -> String {
    (1..=count).fold(String::new(), |mut file, n| {
        let needs = [n.checked_sub(10), n.checked_sub(11).filter(|_| n % 4 == 0)];
        let needs = needs.into_iter().flatten().filter(|need| *need > 0);
        let needs: Vec<_> = needs.map(|need| format!("t{need}")).collect();
        let task = format!("id = 't{n}'\ntitle = 'Migrate table {n}'\nneeds = {needs:?}");
        writeln!(file, "[[task]]\n{task}\ncommand = 'hold all'").unwrap();
        file
    })
}

fn start_paused(sandbox: &Sandbox, name: &str, count: usize) {
    sandbox.start(name, &format!("flow.parallel = 1\n{}", many_tasks(count)));
    sandbox.reprise(&["pause", name]).success();
}

#[test]
fn two_hundred_tasks_are_drawn_readably_and_ten_thousand_listed() {
    let sandbox = sandbox();
    start_paused(&sandbox, "listed", 10_000);
    start_paused(&sandbox, "drawn", 200);
    let window = Window::open(&sandbox);
    let (all, inspector) = (window.all(), window.part("Inspector"));
    window.part("200 Migrate table 200").shows("Needs");
    window.picture("graph-200");
    let tint = "document.body.style.background = times.length % 2 ? '#fefefe' : ''";
    window.print_frame_times("For comparison, only painting the window again", tint);
    let pan = "document.querySelector('.react-flow__pane').dispatchEvent(\
               new WheelEvent('wheel', {deltaX: 40, bubbles: true, view: window}))";
    window.print_frame_times("Panning 200 cards", pan);
    all.press("Tasks").fill("Filter tasks", "table 187").choose("187 Migrate table 187");
    all.press("Graph");
    let is_readable = "(box => box.width > 150 && box.left > 0 && box.right < innerWidth)\
                       (element.getBoundingClientRect())";
    let card = window.part("187 Migrate table 187");
    card.until("it is in sight", || window.run_on(&card.path, is_readable) == Ok(json!(true)));

    window.at("//nav").choose("listed");
    window.header().shows("0 of 10000 done");
    let rows = "//section[@aria-label='Tasks']";
    window.at(rows).shows("1 Migrate table 1");
    window.picture("list-10000");
    let scroll = "document.querySelector('section[aria-label=Tasks]').scrollTop += 200";
    window.print_frame_times("Scrolling 10,000 rows", scroll);
    let drawn = window.property(rows, "querySelectorAll('li').length").unwrap();
    assert!(drawn.as_u64().unwrap() < 100, "{drawn}");
    all.fill("Filter tasks", "t9999").choose("9999 Migrate table 9999");
    inspector.shows("9989 Migrate table 9989");
}
