//! Log lines that a game writes during a step.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

thread_local! {
    static IS_LISTENING: Cell<bool> = const { Cell::new(false) };
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Writes a line for the current step to the debugger's Log panel. It takes what `format!` takes.
///
/// The debugger gets the lines by replay, so a new `log!` also logs a run that was recorded before
/// it. At any other time, it reads one thread-local flag and does not evaluate its arguments. So the
/// arguments must not change the state. Lines from other threads than the step's are not kept.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let height = 2.5;
/// tickscope::log!("left the ground at {height} m");
/// ```
#[macro_export]
macro_rules! log {
    ($($format:tt)+) => {
        if $crate::sim::log::is_listening() {
            $crate::sim::log::write(::core::format_args!($($format)+));
        }
    };
}

#[inline]
pub fn is_listening() -> bool {
    IS_LISTENING.get()
}

#[cold]
pub fn write(line: fmt::Arguments<'_>) {
    // Format first, because a `Display` may write a line of its own.
    let line = line.to_string();
    LINES.with_borrow_mut(|lines| lines.push(line));
}

/// Runs `step`, which must not panic, and also returns the lines that it wrote.
#[doc(hidden)]
pub fn listen<T>(step: impl FnOnce() -> T) -> (T, Vec<String>) {
    IS_LISTENING.set(true);
    let result = step();
    IS_LISTENING.set(false);
    (result, LINES.take())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_evaluated_only_for_a_listener() {
        let calls = Cell::new(0);
        let step = || crate::log!("call {}", calls.replace(calls.get() + 1));
        step();
        assert_eq!(listen(step).1, ["call 0"]);
        step();
        assert_eq!((listen(step).1, calls.get()), (vec!["call 1".to_owned()], 2));
    }
}
