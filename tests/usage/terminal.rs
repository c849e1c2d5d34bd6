//! Live progress and questions, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use nix::pty::{Winsize, openpty};
use reprise_testkit::Sandbox;

use crate::{FAILS, HELD, LANDS, assert_says};

const GREEN: &str = "\x1b[32m";

/// `reprise` on a terminal of 10 rows and 60 columns.
struct Terminal<'a> {
    sandbox: &'a Sandbox,
    child: Child,
    keyboard: File,
    printed: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl<'a> Terminal<'a> {
    fn open(sandbox: &'a Sandbox, args: &[&str]) -> Self {
        let size = Winsize { ws_row: 10, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        // Copies are closed on exec. The originals are not, and an engine would hold them open.
        let (master, slave) = (pty.master.try_clone().unwrap(), pty.slave.try_clone().unwrap());
        drop(pty);
        let end = || slave.try_clone().unwrap();
        let mut command = sandbox.reprise_command(args);
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let keyboard = File::from(master);
        let printed = Arc::new(Mutex::new(Vec::new()));
        let (mut screen, sink) = (keyboard.try_clone().unwrap(), Arc::clone(&printed));
        let reader = thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut chunk) {
                sink.lock().unwrap().extend_from_slice(&chunk[..length]);
            }
        });
        Self { sandbox, child, keyboard, printed, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).into_owned()
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        self.sandbox.wait_until(&format!("`{text}` is shown"), || self.text().contains(text));
    }

    #[track_caller]
    fn answer(mut self, answer: &str) -> Self {
        self.expect("[y/N]");
        writeln!(self.keyboard, "{answer}").unwrap();
        self
    }

    #[track_caller]
    fn exits(mut self, code: i32) -> String {
        let status = self.sandbox.wait_for("it exits", || self.child.try_wait().unwrap());
        self.sandbox.wait_until("its output ends", || self.reader.is_finished());
        assert_eq!(status.code(), Some(code), "{}", self.text());
        self.text()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn run_shows_what_is_at_work_and_ends_with_the_result_in_colour() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::open(&sandbox, &["run", &sandbox.piece_file("p", HELD)]);
    terminal.expect("0 of 1 done");
    terminal.expect("●");
    sandbox.release("a");
    assert_says(&terminal.exits(0), &["1 of 1 done", "reprise/p", GREEN]);
}

#[test]
fn no_color_keeps_the_progress_and_drops_the_colour() {
    let sandbox = Sandbox::new().with_var("NO_COLOR", "1");
    let terminal = Terminal::open(&sandbox, &["run", &sandbox.piece_file("p", HELD)]);
    terminal.expect("● a  running");
    sandbox.release("a");
    assert!(!terminal.exits(0).contains(GREEN));
}

#[test]
fn progress_keeps_to_the_height_of_the_terminal() {
    let sandbox = Sandbox::new();
    let tasks: String =
        (0..8).map(|n| format!("[[task]]\nid = 't{n}'\ncommand = 'hold t'\n")).collect();
    let file = sandbox.piece_file("p", &format!("flow.parallel = 8\n{tasks}"));
    let terminal = Terminal::open(&sandbox, &["run", &file]);
    terminal.expect("and 2 more");
    sandbox.release("t");
    terminal.exits(0);
}

#[test]
fn json_on_a_terminal_is_still_only_json() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", LANDS);
    let printed = Terminal::open(&sandbox, &["run", &file, "--json"]).exits(0);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap()["state"], "review");
}

#[test]
fn a_confirmation_is_asked_and_only_yes_goes_ahead() {
    let sandbox = Sandbox::new();
    sandbox.run("p", FAILS).exits(1);
    for answer in ["", "n"] {
        let printed = Terminal::open(&sandbox, &["skip", "p", "a"]).answer(answer).exits(2);
        assert_says(&printed, &["`b`", "nothing was changed"]);
        sandbox.expect_now("p", "halted: a failed, b pending, c done");
    }
    Terminal::open(&sandbox, &["skip", "p", "a"]).answer("y").exits(0);
    sandbox.expect_at_rest("p", "review: a skipped, b skipped, c done");
}

#[test]
fn a_yes_to_a_task_that_changed_meanwhile_has_no_effect() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    let terminal = Terminal::open(&sandbox, &["again", "p", "a"]);
    terminal.expect("Run task 1 again?");
    sandbox.reprise(&["again", "p", "a", "--yes"]).success();
    sandbox.expect_at_rest("p", "review: a done");

    terminal.answer("y").exits(2);
    assert_eq!(sandbox.task("p", "a")["attempts"].as_array().unwrap().len(), 2);
}
