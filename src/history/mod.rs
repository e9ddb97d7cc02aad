//! The run: its log, its branches, and the caches that replay can rebuild.

pub(crate) mod schedule;
