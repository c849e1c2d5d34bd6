//! Attempts and waits over time.

use serde::{Deserialize, Serialize};
use specta::Type;

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetTimeline {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Timeline {}
