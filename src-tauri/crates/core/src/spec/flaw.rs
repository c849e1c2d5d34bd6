//! What is wrong with a spec, and where.

use crate::{Code, Refusal};

/// What is wrong with a piece and where, so that a file's reader can name the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub place: Place,
    pub refusal: Refusal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// A top-level key.
    Piece(&'static str),
    Flow(String),
    /// A key of the task at this index, and the index in that key's list if it is one.
    Task {
        index: usize,
        key: &'static str,
        item: Option<usize>,
    },
}

impl From<Flaw> for Refusal {
    fn from(flaw: Flaw) -> Self {
        flaw.refusal
    }
}

pub(super) fn flaw(place: Place, message: String, hint: &str) -> Flaw {
    Flaw { place, refusal: Refusal::new(Code::BadPiece, message).hint(hint) }
}

pub(super) fn at(index: usize, key: &'static str, item: Option<usize>) -> Place {
    Place::Task { index, key, item }
}
