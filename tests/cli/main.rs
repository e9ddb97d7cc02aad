//! The real binary, run as a person or a script would run it.

mod compare;
mod recordings;
mod refusals;
mod support;
#[cfg(target_os = "linux")]
mod window;
