//! Live progress on a terminal: events scroll by, and a few lines below them show what is at work.

use std::cell::Cell;
use std::time::SystemTime;

use console::{Term, measure_text_width, style, truncate_str};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use reprise_api::{EventView, PieceView};
use reprise_core::TaskState;

use crate::{safe_text, show};

const MAX_ROWS: usize = 12;
const BAR_WIDTH: usize = 16;

pub struct Progress {
    terminal: Term,
    region: ProgressBar,
    printed: Cell<bool>,
}

impl Progress {
    pub fn on_terminal() -> Option<Self> {
        let terminal = Term::buffered_stdout();
        if !terminal.is_term() || console::is_dumb() {
            return None;
        }
        let target = ProgressDrawTarget::term(terminal.clone(), 20);
        let text_style =
            ProgressStyle::with_template("{msg}").expect("the template is well formed");
        Some(Self {
            terminal,
            region: ProgressBar::with_draw_target(None, target).with_style(text_style),
            printed: Cell::new(false),
        })
    }

    pub fn print_above(&self, events: &[EventView]) {
        if !events.is_empty() {
            self.printed.set(true);
            self.region
                .println(events.iter().map(show::event::live).collect::<Vec<_>>().join("\n"));
        }
    }

    pub fn draw(&self, piece: &PieceView) {
        let (height, width) = self.terminal.size();
        let width = usize::from(width).max(1);
        let fit = |line: &String| truncate_str(line, width, "…").into_owned();
        let lines = lines(piece, height.into(), width);
        let message = lines.iter().map(fit).collect::<Vec<_>>().join("\n");
        if message != self.region.message() {
            self.region.set_message(message);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.printed.get() {
            // Sets the events apart from the report that follows.
            self.region.println(" ");
        }
        self.region.finish_and_clear();
    }
}

fn lines(piece: &PieceView, height: usize, width: usize) -> Vec<String> {
    use TaskState::{Blocked, Done, Failed, Landing, Reviewing, Running, Stopped, Waiting};

    let in_state = |state| piece.tasks.iter().filter(move |task| task.state == state);
    let shown = [Running, Reviewing, Landing, Waiting, Failed, Blocked, Stopped];
    let tasks: Vec<_> = shown.into_iter().flat_map(in_state).collect();
    let now = SystemTime::now().into();
    let limits = show::limits::summary_lines(piece, now);
    let room = height.saturating_sub(4 + limits.len()).min(MAX_ROWS);
    let filled = in_state(Done).count() * BAR_WIDTH / piece.tasks.len().max(1);
    let (done, rest) = ("━".repeat(filled), "─".repeat(BAR_WIDTH - filled));

    // An echoed `^C` shifts the region by a line, and leaves its first line behind. So the first
    // line is blank.
    let mut lines = vec![String::new()];
    lines.extend(show::table(tasks.iter().take(room).map(|task| show::task::row(task, now))));
    if tasks.len() > room {
        lines.push(style(format!("  and {} more", tasks.len() - room)).dim().to_string());
    }
    lines.extend(limits.iter().map(|line| style(safe_text::line(line)).yellow().to_string()));
    let headline = show::piece::headline(piece, now);
    let with_bar = format!("{}{}  {headline}", style(done).green(), style(rest).dim());
    lines.push(if measure_text_width(&with_bar) <= width { with_bar } else { headline });
    lines
}
