//! How thorough a run of the checks is, and what it may repair.

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// The patrol's own: bounded in cost, and it mends only what is safe.
    Routine,
    /// `doctor`, which changes nothing.
    Look,
    /// `doctor --fix`.
    Fix,
}
