//! How thorough a run of the checks is, and what it may repair.

#[derive(Clone, Copy, PartialEq)]
pub enum CheckMode {
    /// The timed patrol, which has a bounded cost and makes only safe repairs.
    Routine,
    /// `doctor`, which changes nothing.
    ReadOnly,
    /// `doctor --fix`.
    Fix,
}
