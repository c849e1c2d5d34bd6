//! The landing queue, and what the gate finds, as the window shows them.

use crate::window::{Window, sandbox};

fn task(id: &str, command: &str) -> String {
    format!("[[task]]\nid = '{id}'\ntitle = 'Export {id}'\ncommand = '{command}'\n")
}

#[test]
fn a_batch_shows_in_the_graph_and_the_timeline() {
    let sandbox = sandbox();
    let gate = "[ ! -e rows ] || hold first; [ ! -e dates ] || hold batch; [ ! -e bad ]";
    let mut piece =
        format!("[flow]\nparallel = 6\ngate = '{gate}'\n{}", task("rows", "touch rows"));
    for id in ["dates", "money", "quotes", "bad"] {
        piece += &task(id, &format!("hold work; touch {id}"));
    }
    sandbox.start("p", &(piece + &task("docs", "hold docs; touch docs")));
    sandbox.wait_for_mark("first", 1);
    sandbox.release("work");
    let window = Window::open(&sandbox);
    for id in ["2. Export dates", "3. Export money", "4. Export quotes", "5. Export bad"] {
        window
            .at(&format!("//article[contains(@aria-label, '{}')]", &id[3..]))
            .shows("Queued to land");
    }
    sandbox.release("first");
    window.all().shows("Gating 4 tasks together").shows("In a batch of 4");
    window.picture("batch");

    ["batch", "docs"].iter().for_each(|name| sandbox.release(name));
    sandbox.reprise(&["wait", "p"]).exits(1);
    window.all().press("Timeline");
    window.at("//*[contains(@aria-label, 'The gate fails for `bad`.')]").shows("");
    window.picture("batch-timeline");
}

#[test]
fn a_red_base_is_named_once_and_is_mended_from_the_base() {
    let sandbox = sandbox();
    let piece = format!(
        "[flow]\ngate = 'cat settings.ini'\n{}{}",
        task("rows", "touch rows"),
        task("dates", "touch dates")
    );
    sandbox.run("p", &piece).exits(1);
    let window = Window::open(&sandbox);
    window.alert().shows("The base main fails the gate").shows("holds up 2 tasks");
    window.picture("red-base");
    sandbox.commit("settings.ini", "");
    window.alert().press("Update from Base");
    window.all().shows("Ready for review");

    sandbox.git(&["branch", "--force", "reprise/p", "main"]);
    sandbox.status("p");
    window.all().shows("no longer has the work of 2 tasks");
    window.picture("missing-work");
    window.action_bar().press("Land Again");
    window.all().shows("Ready for review");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "dates", "rows", "settings.ini"]);
}

#[test]
fn a_result_that_fails_from_nothing_is_not_ready_and_a_merge_is_gated() {
    let sandbox = sandbox();
    sandbox.commit(".gitignore", "out/\n");
    sandbox.commit("source", "");
    let gate =
        "mkdir -p out; cp source out/; [ ! -e broken ] && { cat out/source || released gate; }";
    let piece = format!(
        "[flow]\ngate = '{gate}'\n{}{}needs = ['rows']",
        task("rows", "touch rows"),
        task("dates", "rm source")
    );
    sandbox.run("p", &piece).exits(1);
    let window = Window::open(&sandbox);
    window.alert().shows("A fresh clone fails the gate").shows("out/source");
    window.all().lacks("Ready for review");
    window.picture("final-check");
    sandbox.release("gate");
    window.action_bar().press("Check Again");
    window.all().shows("Ready for review");

    let base = sandbox.commit("broken", "");
    window.all().shows("Passes the gate").press("Merge…");
    window.dialog().shows("The gate runs first").press("Merge");
    window.dialog().shows("main with the piece merged fails the gate");
    window.picture("gated-merge");
    assert_eq!(sandbox.git(&["rev-parse", "main"]), base);
    window.dialog().choose("Skip the gate, and record that").press("Merge").closes();
    window.all().shows("Sent on without the gate");
}
