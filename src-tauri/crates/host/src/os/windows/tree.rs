//! Windows has no documented way to freeze a process, so a silent agent is only ever flagged.

use std::path::Path;

use crate::identity::Identity;
use crate::os::Tree;

/// None can exist.
pub enum Frozen {}

pub fn tree(_keeper: u32, _child: u32, _launch_folder: &Path) -> Option<Tree> {
    None
}

pub fn thaw(_: &Identity) {}
