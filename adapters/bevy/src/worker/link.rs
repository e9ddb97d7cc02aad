//! Writes answers, and turns a panic into one.

use std::{
    fmt::Display,
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::Mutex,
};

use serde_json::json;

/// Bevy passes a system's panic on as another, which has lost the place.
static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);

pub fn answer(json: impl Display) {
    // If Tickscope is gone, the end of the input follows.
    _ = io::stdout().write_all(format!("@tickscope {json}\n").as_bytes());
}

pub fn note_panics() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let message = info.payload_as_str().unwrap_or("no message");
        if let (Some(place), Ok(mut first)) = (info.location(), FIRST_PANIC.lock()) {
            let file = Path::new(place.file()).file_name().unwrap_or_default().display();
            first.get_or_insert(format!("Panic at {file}:{}: {message}\n{place}", place.line()));
        }
        earlier(info);
    }));
}

/// `None` if `work` failed, which Tickscope has then been told.
pub fn reporting<T>(work: impl FnOnce() -> Result<T, String>) -> Option<T> {
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let first = FIRST_PANIC.lock().ok().and_then(|mut first| first.take());
    let result = result.unwrap_or_else(|_| Err(first.unwrap_or("Panic".into())));
    result.map_err(|error| answer(json!({ "error": error }))).ok()
}
