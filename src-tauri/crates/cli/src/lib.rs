//! The reprise command.
