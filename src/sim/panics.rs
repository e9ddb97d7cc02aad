//! Says what a game panicked with, and where.

use crate::words::printable;
use std::{
    any::Any,
    cell::Cell,
    io::{self, Write},
};

thread_local! {
    /// Only the panic hook is told the place, and it runs on the thread that will catch the panic.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// From now on, [`describe`] knows the place. The hook that was in force still prints each panic,
/// but not the same one twice running: a game's `draw` may panic in every frame.
#[cfg(feature = "debugger")]
pub fn note_places() {
    use std::{
        panic,
        sync::{Mutex, PoisonError},
    };

    let (earlier, last) = (panic::take_hook(), Mutex::new(String::new()));
    panic::set_hook(Box::new(move |panic| {
        // The thread may be ending.
        _ = PLACE.try_with(|place| place.set(panic.location().map(ToString::to_string)));
        let text = panic.to_string();
        let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
        if *last != text {
            // A game may quote its config, which may have come from anybody's recording.
            match printable(&text) {
                safe if safe == text => earlier(panic),
                safe => _ = writeln!(io::stderr(), "{safe}"),
            }
            *last = text;
        }
    }));
}

/// For a panic that this thread has just caught.
pub fn describe(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    let place = PLACE.take().map(|place| format!(" at {place}")).unwrap_or_default();
    format!("the game panicked{place}: {text}")
}
