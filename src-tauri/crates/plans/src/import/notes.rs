//! What an import dropped or assumed, gathered by cause so that a long plan gives a short list.

use crate::error::excerpt;

const MAX_NAMED: usize = 40;

#[derive(Default)]
pub(super) struct Notes(Vec<Note>);

struct Note {
    cause: &'static str,
    named: Vec<String>,
    unnamed: usize,
}

impl Notes {
    /// Adds a note about the plan as a whole.
    pub(super) fn add_general(&mut self, cause: &'static str) {
        self.note(cause);
    }

    pub(super) fn add(&mut self, cause: &'static str, subject: impl AsRef<str>) {
        let (note, subject) = (self.note(cause), excerpt(subject.as_ref()));
        if note.named.contains(&subject) {
            return;
        }
        if note.named.len() < MAX_NAMED {
            note.named.push(subject);
        } else {
            note.unnamed += 1;
        }
    }

    pub(super) fn sentences(self) -> Vec<String> {
        let sentence = |Note { cause, named, unnamed }| match (named.join(", "), unnamed) {
            (named, _) if named.is_empty() => format!("{cause}."),
            (named, 0) => format!("{cause}: {named}."),
            (named, more) => format!("{cause}: {named} and {more} more."),
        };
        self.0.into_iter().map(sentence).collect()
    }

    fn note(&mut self, cause: &'static str) -> &mut Note {
        let at = self.0.iter().position(|note| note.cause == cause).unwrap_or_else(|| {
            self.0.push(Note { cause, named: Vec::new(), unnamed: 0 });
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}
