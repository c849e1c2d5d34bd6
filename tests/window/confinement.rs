//! The sandbox and the screening, as the window shows them.

use crate::window::{Window, sandbox};

#[test]
fn what_the_sandbox_refused_is_allowed_from_the_card_and_suspect_files_are_approved() {
    let sandbox = sandbox();
    sandbox.write(sandbox.home().join(".aws/config"), "made-up");
    let piece = "[[task]]\nid = 'a'\ntitle = 'Upload'\ncommand = 'cat ~/.aws/config'\n\
                 [[task]]\nid = 'b'\ntitle = 'Configure'\ncommand = 'echo A=1 > .env'\n";
    sandbox.run("p", piece).exits(1);
    let window = Window::open(&sandbox);
    let card = |title: &str| window.at(&format!("//article[contains(@aria-label, '{title}')]"));
    card("Upload").shows("The sandbox kept it from ~/.aws");
    window.picture("refused");
    card("Upload").press("Allow for This Project").lacks("The sandbox kept").press("Retry");
    card("Configure").shows("is a file of local settings").press("Approve");
    window.dialog().shows("Approve These Files?").shows(".env");
    window.picture("suspect-files");
    window.dialog().press("Approve and Land");
    sandbox.expect_soon("p", "review: a done, b done");
}

#[test]
fn a_start_with_no_sandbox_names_the_fix_and_goes_on_only_when_told() {
    let sandbox = sandbox();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'touch a'\n").success();
    sandbox.reprise(&["reset", "p", "--yes"]).success();
    let sandbox = sandbox.without_tool("bwrap");
    let window = Window::open(&sandbox);
    window.all().press("Start");
    window.alert().shows("apt install bubblewrap");
    window.picture("no-sandbox");
    window.alert().press("Run Without One…");
    window.dialog().press("Turn Sandbox Off");
    window.alert().shows("The sandbox is off");
    window.all().press("Start").shows("Ready for review").press("Review");
    window.all().shows("Tasks ran without one");
    window.picture("unsandboxed");
}
