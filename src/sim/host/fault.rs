//! The one place where a game's panics are caught.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::sim::panics;

/// The game panicked, or its state refused to be serialized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

pub(super) fn guard<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // Whoever gets a fault drops the state that it came from, so none is seen half changed.
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|panic| Err(Fault(panics::describe(&*panic))))
}

pub(super) fn fault(error: impl ToString) -> Fault {
    Fault(error.to_string())
}
