mod diffs;
mod merging;
mod pushing;
mod syncing;
