//! What a queued piece waits for.

use serde::{Deserialize, Serialize};

use crate::{PieceId, Time};

/// `--at` and `--after`, as a person typed them. With neither, the piece starts now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct TurnRequest {
    pub at: Option<String>,
    /// The name of another piece of the same project.
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// `None` once the time has come.
    pub at: Option<Time>,
    /// The piece whose work this one builds on.
    pub after: Option<PieceId>,
    /// A person pressed Start Now, so that piece need not succeed first.
    pub is_waived: bool,
}
