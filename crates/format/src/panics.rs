//! Describes a game's panic, with its message and source location.

use std::{any::Any, cell::Cell};

thread_local! {
    /// Only the panic hook gets the location. It runs on the thread that then catches the panic.
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Installs a panic hook that saves the location for [`describe`]. The previous hook still prints
/// each panic, but not the same one twice in a row: a game's `draw` may panic in every frame.
pub fn note_places() {
    use std::{
        io::{self, Write},
        panic,
        sync::{Mutex, PoisonError},
    };

    use crate::words::printable;

    let (previous_hook, last) = (panic::take_hook(), Mutex::new(String::new()));
    panic::set_hook(Box::new(move |panic| {
        // The thread may be ending.
        _ = LOCATION.try_with(|location| location.set(panic.location().map(ToString::to_string)));
        let text = panic.to_string();
        let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
        // A shrink meets one panic hundreds of times, often with other numbers in its message.
        let words = text.replace(|letter: char| letter.is_ascii_digit(), "");
        let words = format!("{:?} {words}", panic.location());
        if *last != words {
            // The message may quote a config from an untrusted recording.
            match printable(&text) {
                safe if safe == text => previous_hook(panic),
                safe => _ = writeln!(io::stderr(), "{safe}"),
            }
            *last = words;
        }
    }));
}

/// Describes a panic that this thread has just caught.
pub fn describe(payload: &(dyn Any + Send)) -> String {
    let location = LOCATION.take().map(|location| format!(" at {location}")).unwrap_or_default();
    format!("the game panicked{location}: {}", message(payload))
}

pub fn message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
