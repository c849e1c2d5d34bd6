//! What an import dropped or assumed, gathered by cause so that a long plan gives a short list.

use std::fmt;

use crate::error::excerpt;

const MAX_NAMED: usize = 40;

/// One cause for which something was dropped or assumed. It is displayed as a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub cause: String,
    /// What the cause applies to, such as "T1, T2 and 3 more". `None` means the whole plan.
    pub subjects: Option<String>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subjects {
            Some(subjects) => write!(f, "{}: {subjects}.", self.cause),
            None => write!(f, "{}.", self.cause),
        }
    }
}

#[derive(Default)]
pub(super) struct Notes(Vec<Group>);

struct Group {
    cause: &'static str,
    named: Vec<String>,
    unnamed: usize,
}

impl Notes {
    /// Adds a note about the plan as a whole.
    pub(super) fn add_general(&mut self, cause: &'static str) {
        self.group(cause);
    }

    pub(super) fn add(&mut self, cause: &'static str, subject: impl AsRef<str>) {
        let (group, subject) = (self.group(cause), excerpt(subject.as_ref()));
        if group.named.contains(&subject) {
            return;
        }
        if group.named.len() < MAX_NAMED {
            group.named.push(subject);
        } else {
            group.unnamed += 1;
        }
    }

    pub(super) fn finish(self) -> Vec<Note> {
        let note = |Group { cause, named, unnamed }: Group| {
            let subjects = match (named.join(", "), unnamed) {
                (named, _) if named.is_empty() => None,
                (named, 0) => Some(named),
                (named, more) => Some(format!("{named} and {more} more")),
            };
            Note { cause: cause.to_owned(), subjects }
        };
        self.0.into_iter().map(note).collect()
    }

    fn group(&mut self, cause: &'static str) -> &mut Group {
        let at = self.0.iter().position(|group| group.cause == cause).unwrap_or_else(|| {
            self.0.push(Group { cause, named: Vec::new(), unnamed: 0 });
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}
