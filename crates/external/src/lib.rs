//! Games in other processes: the window's end of the link.
//!
//! It turns connections into branches, and trusts nothing that they send. It knows nothing of the
//! session or of experiments.

pub mod link;
