//! What needs a person, what happened meanwhile, and what is ready.

use serde::{Deserialize, Serialize};
use specta::Type;

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetNeedsYou {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedsYou {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetWhileAway {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct WhileAway {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetReadiness {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ProjectReadiness {}
