//! Notices, the service, a silent task and purging, from the window.

use crate::window::{Window, sandbox};

#[test]
fn settings_sends_a_test_keeps_the_address_secret_and_installs_the_service() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    all.press("Settings").press("Notices").press("Send a Test").shows("nowhere to go");
    all.fill("Command for notices", "mark told").press("Send a Test").shows("Sent to the command");
    assert_eq!(sandbox.marks("told").len(), 1);

    // The port stays the test's own, and nothing answers there.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    all.fill(
        "Address for notices",
        &format!("http://{}/made-up-topic", held.local_addr().unwrap()),
    );
    all.press("Send a Test").shows("It did not reach the address").holds("Address for notices", "");
    assert!(!window.property("//body", "innerHTML").unwrap().to_string().contains("made-up-topic"));
    window.picture("settings-notices");

    let unit = sandbox.home().join(".config/systemd/user/reprise.service");
    all.press("Desktop").choose("Start the engine at login").shows("lingering");
    assert!(unit.exists());
    window.picture("settings-service");
    all.choose("Start the engine at login").lacks("lingering");
    assert!(!unit.exists());
}

#[test]
fn a_silent_command_is_stopped_from_needs_you_and_its_piece_is_purged() {
    let sandbox = sandbox();
    sandbox.start(
        "p",
        "flow.stall_after = '1s'\n[[task]]\nid = 'a'\ncommand = 'touch half; sleep 100000'",
    );
    let window = Window::open(&sandbox);
    let (all, dialog) = (window.all(), window.dialog());
    all.press("Needs You");
    window.part("1 a").shows("printed nothing");
    window.picture("morning-silent");
    window.part("1 a").press("Stop").shows("its work is kept");

    window.part("Projects").choose("p");
    window.header().press("More for this piece");
    window.menu().choose("Purge");
    dialog.shows("That work will be lost").shows("reprise/p");
    window.picture("purge");
    dialog.press("Purge Piece");
    all.shows("By Hand");
    assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
}
