//! Changing a piece while it runs, and putting it away.

use crate::window::{Window, sandbox};

#[test]
fn a_piece_is_added_to_drained_resumed_reset_and_deleted() {
    let sandbox = sandbox();
    let file = "[[task]]\nid = 'first'\ncommand = 'hold first; echo 1 > first.txt'\n\
                [[task]]\nid = 'spare'\nneeds = ['first']\ncommand = 'false'";
    sandbox.start("p", file);
    let window = Window::open(&sandbox);
    let (all, dialog, inspector) = (window.all(), window.dialog(), window.part("Inspector"));
    sandbox.wait_for_mark("first", 1);
    inspector.press("Add Task");
    dialog.fill("Title of task 3", "Copy it").choose("Shell command").press("Needs no other task");
    window.menu().choose("1 first");
    dialog.press("Needs 1").press("Add Task").shows("has neither a brief nor a command");
    dialog.holds("Title of task 3", "Copy it").fill("Command of task 3", "cp first.txt typo.txt");
    window.picture("add-task");
    dialog.press("Add Task").closes();

    window.part("3 Copy it").press("3 Copy it");
    inspector.shows("Needs task 1").press("Edit");
    dialog.fill("Command of task 3", "cp first.txt copy.txt").press("Save Task").closes();
    window.part("2 spare").press("2 spare");
    inspector.press("More");
    window.menu().choose("Remove");
    dialog.press("Remove Task").closes();
    all.lacks("spare");

    window.action_bar().press("Drain");
    all.shows("Drained by you");
    sandbox.release("first");
    sandbox.expect_at_rest("p", "paused: first done, copy-it pending");
    window.picture("drained");
    window.action_bar().press("Resume");
    all.shows("Ready for review");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "copy.txt", "first.txt"]);

    window.header().press("More for this piece");
    window.picture("piece-menu");
    window.menu().choose("Reset");
    dialog.shows("reprise/p");
    window.picture("reset");
    dialog.press("Reset Piece");
    window.header().shows("Draft").press("More for this piece");
    window.menu().choose("Delete");
    dialog.shows("cannot be undone").press("Delete Piece");
    all.shows("By Hand");
    sandbox.reprise(&["status", "p", "--json"]).refused("unknown_piece");
    assert!(sandbox.file_at("reprise/p", "copy.txt").is_some());
}

#[test]
fn a_silent_command_is_force_quit_and_its_work_restored() {
    let sandbox = sandbox();
    let command = "trap '' INT TERM; echo half > half.txt; hold a";
    sandbox.start(
        "p",
        &format!("flow.stall_after = '1s'\n[[task]]\nid = 'a'\ncommand = \"{command}\""),
    );
    let window = Window::open(&sandbox);
    let (card, dialog, inspector) = (window.part("1 a"), window.dialog(), window.part("Inspector"));
    card.shows("Silent for").press("1 a");
    window.picture("silent");
    inspector.press("More");
    window.menu().choose("Force Quit");
    dialog.shows("killed at once");
    window.picture("force-quit");
    dialog.press("Force Quit");
    card.shows("Stopped");

    inspector.shows("half.txt").press("Restore into a Folder");
    dialog.fill("New folder", sandbox.repo().to_str().unwrap()).press("Restore");
    window.alert().shows(sandbox.repo().to_str().unwrap());
    window.picture("restore");
    dialog.fill("New folder", "~/restored").press("Restore").shows("The snapshot is checked out");
    assert!(sandbox.home().join("restored/half.txt").is_file());
}
