//! Transcripts that are files of their own: which CLI wrote one, and what it is about.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use reprise_core::flow::Agent;
use reprise_core::transcript::{Conversation, EntryBody};
use reprise_core::{Code, Refusal};

use super::dialect::Dialect;
use super::stream;
use crate::lines::Lines;
use crate::text::one_line;

/// How much of a file's start is looked at. A first line may well have ten megabytes.
const HEAD_BYTES: u64 = 32 << 20;
const HEAD_LINES: usize = 200;

/// The CLI that wrote a file, going by its content alone.
pub fn recognise(path: &Path) -> Result<Agent, Refusal> {
    let name = path.display();
    let refuse = |cause: String, fix: &str| Refusal::new(Code::BadUsage, cause).hint(fix);
    let commands = Vec::from_iter(Dialect::of_saved().map(|it| it.stream_command)).join("` or `");
    let choose = &format!(
        "Choose a saved conversation, or the JSON lines that `{commands}` wrote. \
         `reprise transcripts` finds some."
    );
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => refuse(format!("There is no file `{name}`."), "Check the path."),
        _ => refuse(format!("`{name}` cannot be read: {error}."), "Check its permissions."),
    };
    let found = path.metadata().map_err(unreadable)?;
    if found.is_dir() {
        return Err(refuse(format!("`{name}` is a folder, not a transcript."), choose));
    }
    if !found.is_file() {
        let fix = "Save what it gives to a file, and open that.";
        return Err(refuse(format!("`{name}` is a pipe or a device, not a file."), fix));
    }
    if found.len() == 0 {
        return Err(refuse(format!("`{name}` is empty, so it is no transcript yet."), choose));
    }
    dialect_of(path).map_err(unreadable)?.map(|dialect| dialect.agent).ok_or_else(|| {
        let writers =
            Vec::from_iter(Dialect::of_saved().map(|dialect| dialect.agent.label())).join(" or ");
        refuse(format!("`{name}` is not a transcript of {writers}."), choose)
    })
}

fn head(path: &Path) -> io::Result<Lines> {
    Ok(Lines::open(path)?.ok_or(ErrorKind::NotFound)?.until(HEAD_BYTES))
}

fn dialect_of(path: &Path) -> io::Result<Option<&'static Dialect>> {
    let mut lines = head(path)?;
    let mut looked_at = 0;
    while let Some(line) = lines.next(true)?.filter(|_| looked_at < HEAD_LINES) {
        let event = line.event().unwrap_or_default();
        if let Some(dialect) = Dialect::all().find(|one| (one.recognises)(&event)) {
            return Ok(Some(dialect));
        }
        looked_at += usize::from(!line.text.is_empty());
    }
    Ok(None)
}

pub fn describe(path: &Path) -> Result<Conversation, Refusal> {
    let agent = recognise(path)?;
    let (dialect, found) = (Dialect::of(agent), path.metadata().ok());
    Ok(Conversation {
        path: path.display().to_string(),
        agent_label: agent.label(),
        title: title(dialect, path),
        folder: head(path).and_then(|mut lines| stream::folder(dialect, &mut lines)).ok().flatten(),
        modified_at: modified(path).into(),
        bytes: found.map_or(0, |found| found.len()),
    })
}

/// A conversation's title, which is the user's first message. A bare slash command is used only if
/// there is no other.
fn title(dialect: &Dialect, path: &Path) -> Option<String> {
    let (mut lines, mut command) = (head(path).ok()?, None);
    for line in std::iter::from_fn(|| lines.next(true).ok()?).take(HEAD_LINES / 4) {
        let items = line.event().and_then(|event| (dialect.items)(&event, ""));
        for item in items.unwrap_or_default() {
            let EntryBody::User { text, .. } = item.body else { continue };
            // A prompt that opens with a heading, as Reprise's own do, has its title there.
            let heading = text.strip_prefix("# ").and_then(|rest| rest.lines().next());
            let heading = heading.map(|heading| heading.trim_start_matches("Your task: "));
            let words = one_line(heading.unwrap_or(text.trim_start_matches(['#', ' '])), 200);
            if words.contains(' ') || !words.starts_with(['/', '[']) {
                return Some(words);
            }
            command = command.or(Some(words));
        }
    }
    command
}

pub(super) fn modified(path: &Path) -> SystemTime {
    path.metadata().and_then(|found| found.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}
