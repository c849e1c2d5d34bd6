//! The time and the random numbers that the core is given with each input.

use std::time::SystemTime;

use reprise_core::{Now, Time};

pub fn now() -> Now {
    Now { wall: wall_clock(), entropy: fastrand::u64(..) }
}

pub fn wall_clock() -> Time {
    SystemTime::now().into()
}
