//! A sealed world for black-box tests.
