//! Results go to stdout; refusals, notices and questions go to stderr.

use std::io::{self, IsTerminal, Write};

use console::{Style, style};
use reprise_core::{Code, Refusal};
use serde::Serialize;

use crate::exit::{Abort, CommandResult};
use crate::{safe_text, show};

/// Prints lines that are already safe for a terminal.
pub fn lines(lines: impl IntoIterator<Item = String>) -> CommandResult<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let written = lines.into_iter().try_for_each(|line| writeln!(stdout, "{line}"));
    written.and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Abort::OutputClosed,
        _ => Refusal::new(Code::Storage, format!("The output cannot be written: {error}."))
            .hint("Send it somewhere else.")
            .into(),
    })
}

pub fn json(value: &impl Serialize) -> CommandResult<()> {
    lines([json_line(value)])
}

pub fn json_line(value: &impl Serialize) -> String {
    safe_text::json(&serde_json::to_string(value).expect("views have only text for keys"))
}

pub fn refusal(refusal: &Refusal, json: bool) {
    if json {
        return to_stderr(&json_line(refusal));
    }
    labelled("error:", Style::new().red(), &refusal.message);
    if let Some(hint) = &refusal.hint {
        labelled(" hint:", Style::new().cyan(), hint);
    }
}

pub fn notice(text: &str, json: bool) {
    if json {
        to_stderr(&json_line(&serde_json::json!({ "notice": text })));
    } else {
        safe_text::lines(text).for_each(|line| to_stderr(&line));
    }
}

/// Says what an action affects and asks whether to go ahead. Only a terminal can be asked.
pub fn confirm(effect: &str, question: &str) -> Result<(), Refusal> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Err(Refusal::new(Code::NeedsConfirmation, effect)
            .hint("Nothing was changed. Repeat the command with --yes to go ahead."));
    }
    show::hanging_indent(effect).for_each(|line| to_stderr(&line));
    let question = style(safe_text::line(question)).for_stderr().bold();
    let mut answer = String::new();
    let asked = write!(io::stderr(), "{question} [y/N] ");
    let answered = asked.and_then(|()| io::stdin().read_line(&mut answer));
    if answered.is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        return Ok(());
    }
    Err(Refusal::new(Code::NeedsConfirmation, "Not confirmed, so nothing was changed.")
        .hint("Answer `y`, or pass --yes, to go ahead."))
}

fn labelled(label: &str, text_style: Style, text: &str) {
    let text = safe_text::lines(text).collect::<Vec<_>>().join("\n       ");
    to_stderr(&format!("{} {text}", text_style.for_stderr().bold().apply_to(label)));
}

fn to_stderr(line: &str) {
    // If stderr is closed, there is nowhere to report the error.
    let _ = writeln!(io::stderr(), "{line}");
}
