//! Builds an agent's prompt. The text is in `prompts/`, and this module picks and joins it.

mod sprints;
mod templates;

use reprise_core::text::shortened;
use reprise_core::{Cue, Duty, Failure, FailureKind, Note, NoteKind, WRAP_UP_CALLS};

pub use self::sprints::{Background, RedBase};
pub use self::templates::Templates;
use crate::Assignment;

/// The limit on the summaries of all tasks that a task needs, of which there may be hundreds.
const NEEDS_BYTES: usize = 200 << 10;
const PATHS_LISTED: usize = 50;

pub(crate) fn write(assignment: &Assignment) -> String {
    let writer = Writer { assignment, templates: assignment.templates };
    let mut sections = match (assignment.cue, assignment.resume) {
        (_, None) if assignment.duty == Duty::Verdict => writer.verdict(),
        (_, None) if let Duty::Review { phase } = assignment.duty => writer.review(phase),
        (Cue::Continue { message: Some(message), .. }, Some(_)) if assignment.duty.only_reads() => {
            vec![writer.templates.quoted(message), writer.template("answer-again")]
        }
        (_, Some(_)) if assignment.duty.only_reads() => vec![writer.template("answer-again")],
        (Cue::Continue { after, message }, Some(_)) => {
            writer.resume(after.as_ref(), non_blank(message.as_deref()))
        }
        (_, Some(_)) => writer.resume(None, None),
        (_, None) => [writer.brief(), writer.history(), writer.rules(), writer.notes()].concat(),
    };
    sections.retain(|section| !section.is_empty());
    // A project may have emptied each of these templates, and a CLI refuses an empty prompt.
    if sections.is_empty() {
        sections.push(Templates::default().fill("finish", &[]));
    }
    sections.join("\n\n") + "\n"
}

/// What the engine found in a worktree whose agent left no handoff note. Each field is ready to
/// show.
#[derive(Clone, Copy, Debug)]
pub struct HandoffFacts<'a> {
    pub commits: &'a str,
    pub parked: &'a str,
    pub last_words: &'a str,
}

impl Templates {
    pub fn handoff_note(
        &self,
        HandoffFacts { commits, parked, last_words }: HandoffFacts,
    ) -> String {
        let values = [("commits", commits), ("parked", parked), ("last_words", last_words)];
        self.fill("handoff-note", &values)
    }

    /// The text of a note for a live launch. It does not say who is speaking, since the CLI does
    /// that.
    pub(crate) fn live_note(&self, note: &Note) -> String {
        match note.kind {
            NoteKind::Nudge => self.user_message(note.text.trim()),
            NoteKind::WrapUp => self.wrap_up(note),
        }
    }

    pub(crate) fn json_answer(&self, schema: &serde_json::Value) -> String {
        self.fill("json-answer", &[("schema", &schema.to_string())])
    }

    pub(crate) fn after_denial(&self) -> String {
        self.fill("denied", &[])
    }

    pub(crate) fn diagnose(&self, values: &[(&str, &str)]) -> String {
        self.fill("diagnose", values) + "\n"
    }

    fn wrap_up(&self, note: &Note) -> String {
        self.fill("wrap-up", &[("seen", &note.text), ("calls", &WRAP_UP_CALLS.to_string())])
    }

    fn quoted(&self, message: &str) -> String {
        self.fill("message", &[("message", message)])
    }

    /// The user's message as it is, or quoted if it starts with a slash, which a CLI would take for
    /// one of its own commands.
    fn user_message(&self, message: &str) -> String {
        if message.starts_with('/') { self.quoted(message) } else { message.to_owned() }
    }
}

struct Writer<'a> {
    assignment: &'a Assignment<'a>,
    templates: &'a Templates,
}

impl Writer<'_> {
    fn template(&self, name: &str) -> String {
        self.templates.fill(name, &[])
    }

    fn brief(&self) -> Vec<String> {
        let Assignment { task, needs, templates, .. } = self.assignment;
        let brief = task.brief.as_deref().unwrap_or_default().trim();
        let task = templates.fill("task", &[("title", task.title()), ("brief", brief)]);
        let mut sections = [vec![task], self.phase(), self.purpose()].concat();
        if !needs.is_empty() {
            sections.push(self.template("needs"));
        }
        let share = NEEDS_BYTES / needs.len().max(1);
        sections
            .extend(needs.iter().map(|(title, said)| self.summary(title, &shortened(said, share))));
        sections
    }

    fn summary(&self, title: &str, summary: &str) -> String {
        let summary = non_blank(Some(summary)).unwrap_or("It left no summary.");
        self.templates.fill("need", &[("title", title), ("summary", summary)])
    }

    /// What a new conversation must know about earlier ones.
    fn history(&self) -> Vec<String> {
        let Assignment { cue, templates, has_earlier_work, .. } = self.assignment;
        let (opening, after, message) = match cue {
            Cue::Begin => return Vec::new(),
            Cue::Handoff { after, note } => {
                return vec![
                    templates.fill("handoff", &[("reason", &after.reason()), ("note", note)]),
                ];
            }
            Cue::Replan { earlier, feedback } => {
                return vec![self.replan(earlier, feedback.as_deref())];
            }
            Cue::Again => ("again", None, None),
            Cue::Retry { after } if *has_earlier_work => ("retry", after.as_ref(), None),
            Cue::Retry { after } => ("afresh", after.as_ref(), None),
            Cue::Continue { after, message } => {
                ("conversation-gone", after.as_ref(), non_blank(message.as_deref()))
            }
        };
        let note = self
            .assignment
            .background
            .handoff_note
            .as_deref()
            .filter(|_| *has_earlier_work && *cue != &Cue::Again);
        let reason = after
            .map_or_else(|| "The task was given to another agent.".to_owned(), Failure::reason);
        let handoff =
            note.map(|note| templates.fill("handoff", &[("reason", &reason), ("note", note)]));
        let mut sections = vec![handoff.unwrap_or_else(|| self.template(opening))];
        if let Some(failure) = after {
            let other = || {
                Vec::from_iter(
                    note.is_none().then(|| templates.fill("after/other", &[("reason", &reason)])),
                )
            };
            sections.extend(self.advice(failure, message).unwrap_or_else(other));
        }
        sections.extend(message.map(|message| templates.quoted(message)));
        sections
    }

    fn rules(&self) -> Vec<String> {
        let Assignment { gate, piece_branch, templates, .. } = self.assignment;
        let mut sections = vec![templates.fill("rules", &[("branch", piece_branch)])];
        sections.extend(non_blank(*gate).map(|gate| templates.fill("gate", &[("gate", gate)])));
        sections.extend([self.template("report"), self.template("closing")]);
        sections.extend(self.proposal_request());
        sections
    }

    fn notes(&self) -> Vec<String> {
        let section = |note: &Note| match note.kind {
            NoteKind::Nudge => self.templates.fill("note", &[("note", note.text.trim())]),
            NoteKind::WrapUp => self.templates.wrap_up(note),
        };
        self.assignment.notes.iter().map(section).collect()
    }

    fn resume(&self, after: Option<&Failure>, message: Option<&str>) -> Vec<String> {
        let (templates, notes) = (self.templates, self.notes());
        let advice = after.and_then(|failure| self.advice(failure, message));
        let mut sections = match (advice, message) {
            (Some(advice), Some(message)) => [advice, vec![templates.quoted(message)]].concat(),
            (Some(advice), None) => advice,
            (None, Some(message)) => vec![templates.user_message(message)],
            (None, None) if after.is_none() && !notes.is_empty() => Vec::new(),
            (None, None) => vec![self.template("interrupted")],
        };
        sections.extend(notes);
        if message.is_none() && !self.assignment.wraps_up() {
            sections.push(self.template("finish"));
        }
        sections.extend(self.proposal_request().filter(|_| !self.assignment.wraps_up()));
        sections
    }

    /// The sections that tell the agent what to do about a failure. Returns `None` if it can do
    /// nothing.
    fn advice(&self, failure: &Failure, message: Option<&str>) -> Option<Vec<String>> {
        use FailureKind::{GateFailed, Question};
        let Assignment { piece_branch, gate, gate_output, templates, .. } = self.assignment;
        let name = format!("after/{}", failure.kind?.advice_template()?);
        let output = gate_output.filter(|_| failure.is(GateFailed));
        // The rest of the reason is a shorter excerpt of the same output.
        let reason =
            if output.is_some() { failure.reason_without_output() } else { failure.reason() };
        let gate = non_blank(*gate).unwrap_or("# No gate is set any more.");
        let values = [("reason", &*reason), ("branch", piece_branch), ("gate", gate)];
        let mut sections = vec![templates.fill(&name, &values)];
        sections.extend(output.map(|output| templates.fill("output", &[("output", output)])));
        if failure.is(GateFailed) {
            sections.extend(self.causes_outside_commits());
        }
        if failure.is(Question) && message.is_none() {
            sections.push(self.template("no-answer"));
        }
        Some(sections)
    }

    /// Why a gate may have failed although the task's commits are sound.
    fn causes_outside_commits(&self) -> impl Iterator<Item = String> {
        let Background { ignored_files, red_base, .. } = self.assignment.background;
        let ignored = (!ignored_files.is_empty())
            .then(|| self.templates.fill("ignored-files", &[("files", &path_list(ignored_files))]));
        let red_base = red_base.as_ref().map(|RedBase { name, output }| {
            let output = non_blank(Some(output)).unwrap_or("(no output)");
            self.templates.fill("red-base", &[("name", name), ("output", output)])
        });
        ignored.into_iter().chain(red_base)
    }
}

fn path_list(paths: &[String]) -> String {
    let named = paths.iter().take(PATHS_LISTED).map(|path| format!("- `{path}`"));
    let more = paths.len().checked_sub(PATHS_LISTED).filter(|more| *more > 0);
    named.chain(more.map(|more| format!("- and {more} more"))).collect::<Vec<_>>().join("\n")
}

fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}
