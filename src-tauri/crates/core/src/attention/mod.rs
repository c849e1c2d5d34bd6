//! What needs a person, and what happened while they were away.

mod looks;
mod needs;
mod news;
mod notices;

pub use looks::{Looks, Mark};
pub use needs::{Lead, Need, NeedKind};
pub use news::{AutoRecovery, NEWSWORTHY, News};
pub use notices::{NoticeChannel, NoticeItem, NoticeKind};
