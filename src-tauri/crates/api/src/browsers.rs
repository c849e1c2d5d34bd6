//! The browsers that are paired with `reprise serve`.

use reprise_core::Time;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct BrowsersView {
    /// Where `reprise serve` is reached, if it runs.
    pub address: Option<String>,
    /// Oldest first.
    pub sessions: Vec<SessionView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SessionView {
    pub id: String,
    /// What the browser called itself.
    pub name: String,
    pub paired_at: Time,
    pub connected_at: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PairingLink {
    pub link: String,
    pub expires_at: Time,
    /// The link as a QR code, row by row, with true for dark. It has no margin.
    pub qr_code: Vec<Vec<bool>>,
}
