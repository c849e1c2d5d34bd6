//! Plans from other tools, spec files, and checking a piece as it is edited.

use serde::{Deserialize, Serialize};
use specta::Type;

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ReadPlanFile {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PlanPreview {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ReadSpecFile {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct CheckSpec {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SpecCheck {}
