//! The piece file.
