//! The window's first useful paint and its memory, beside those of a near-empty one.

mod screen;

use std::thread;
use std::time::{Duration, Instant};

use reprise_testkit::{Background, PATIENCE, Sandbox, binary, is_running};

use crate::table::{Figure, Row, Target, median};
use crate::usage::{family, pss_bytes};
use screen::Screen;

const PIECES: usize = 20;
const ROUNDS: usize = 11;
/// In these of the rounds, each window stays open to be weighed.
const WEIGHED_ROUNDS: usize = 3;
/// The window checks its health after 2 s.
const WEIGHED_AFTER: Duration = Duration::from_millis(3500);
const LOOK_EVERY: Duration = Duration::from_millis(4);
const STILL_FOR: Duration = Duration::from_millis(600);
/// Xvfb has no GPU. Reprise would choose this by itself there, so the baseline gets it too.
const NO_COMPOSITING: (&str, &str) = ("WEBKIT_DISABLE_COMPOSITING_MODE", "1");

struct Opening {
    paint: Duration,
    bytes: Option<u64>,
}

pub fn rows() -> Vec<Row> {
    // Without a TERM the window reads the login shell, as it does when a desktop starts it.
    let sandbox = Sandbox::new().with_pasta().with_tool("Xvfb").with_var("TERM", "");
    (0..PIECES).for_each(|number| store_piece(&sandbox, number));
    let screen = Screen::start(&sandbox);
    let round = |weigh| {
        sandbox.reprise(&["engine", "stop"]).success();
        [("examples/empty-window", 1), ("reprise-desktop", PIECES)]
            .map(|(program, lines)| open(&sandbox, &screen, program, lines, weigh))
    };
    // This one fills the caches of fonts and shaders.
    round(false);
    let rounds: Vec<_> = (0..ROUNDS).map(|number| round(number < WEIGHED_ROUNDS)).collect();

    let [empty, reprise] = [0, 1].map(|which| {
        let openings = || rounds.iter().map(|round| &round[which]);
        let paint = Figure::time(median(openings().map(|opening| opening.paint)));
        (paint, Figure::bytes(median(openings().filter_map(|opening| opening.bytes))))
    });
    let baseline = "A near-empty Tauri window";
    let paint = format!("The window's first useful paint, with {PIECES} pieces stored");
    vec![
        Row::new(&paint, reprise.0, Target::Times(1.5)).beside(baseline, empty.0),
        Row::new("The window's memory", reprise.1, Target::Times(1.3)).beside(baseline, empty.1),
    ]
}

/// Of every ten, one is halted, two wait for review, and the rest are closed.
fn store_piece(sandbox: &Sandbox, number: usize) {
    let name = format!("piece-{number}");
    let is_halted = number % 10 == 9;
    let task = |(id, needs): (&str, &str)| {
        let ending = u8::from(is_halted && id == "docs");
        let command = format!("echo {id} > {name}-{id}.txt; exit {ending}");
        format!("[[task]]\nid = '{id}'\nneeds = [{needs}]\ncommand = '{command}'\n")
    };
    let tasks = [("schema", ""), ("api", "'schema'"), ("ui", "'schema'"), ("docs", "'api', 'ui'")];
    sandbox.run(&name, &tasks.map(task).concat()).exits(is_halted.into());
    if number % 10 < 7 {
        sandbox.reprise(&["close", &name, "--yes"]).success();
    }
}

fn open(sandbox: &Sandbox, screen: &Screen, program: &str, lines: usize, weigh: bool) -> Opening {
    sandbox.wait_until("the screen is bare", || screen.picture().lines() == 0);
    let mut command = sandbox.command(binary(program));
    command.env("DISPLAY", &screen.display).env("NO_AT_BRIDGE", "1").envs([NO_COMPOSITING]);
    let began = Instant::now();
    let window = Background::of(&mut command);
    let paint = first_paint(screen, began, lines);
    if weigh {
        thread::sleep(WEIGHED_AFTER.saturating_sub(began.elapsed()));
    }
    let processes = family(window.pid());
    let bytes = weigh.then(|| processes.iter().copied().map(pss_bytes).sum());
    drop(window);
    sandbox.wait_until("the web view has ended", || !processes.iter().copied().any(is_running));
    Opening { paint, bytes }
}

/// When the screen first showed what it settles on, which has at least so many `lines` of text.
fn first_paint(screen: &Screen, began: Instant, lines: usize) -> Duration {
    let mut frames = vec![(Duration::ZERO, screen.picture())];
    loop {
        assert!(began.elapsed() < PATIENCE, "the window never settled on {lines} lines of text");
        thread::sleep(LOOK_EVERY);
        let (picture, now) = (screen.picture(), began.elapsed());
        let (since, last) = frames.last().unwrap();
        if picture != *last {
            frames.push((now, picture));
        } else if now - *since > STILL_FOR && picture.lines() >= lines {
            return frames.iter().find(|(_, frame)| frame.shows(&picture)).unwrap().0;
        }
    }
}
