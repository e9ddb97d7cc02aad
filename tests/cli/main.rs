//! The real binary, run as a person or a script would run it.

#[cfg(unix)]
mod bisect;
mod captures;
mod compare;
#[cfg(target_os = "linux")]
mod completions;
#[cfg(target_os = "linux")]
mod engines;
mod explaining;
mod expressions;
#[cfg(unix)]
mod external;
mod logs;
mod manual;
mod memory;
mod pace;
mod pictures;
mod random_logs;
mod recordings;
mod refusals;
#[cfg(unix)]
mod saves;
mod suite;
mod support;
mod text;
mod traces;
#[cfg(target_os = "linux")]
mod tutorials;
mod verify;
#[cfg(target_os = "linux")]
mod window;
