//! Update from Base: merging the base into a worktree. PLACEHOLDER
