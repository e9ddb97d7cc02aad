//! The one place where a game's panics are caught.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::panics;

/// The game panicked, or its state could not be serialized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

#[inline]
pub fn guard<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // The caller drops the state after a fault, so nobody sees a half-changed state.
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|panic| Err(Fault(panics::describe(&*panic))))
}

pub fn fault(error: impl ToString) -> Fault {
    Fault(error.to_string())
}
