//! The whole window, driven by clicks and keys with no display.

mod looking;
mod window;

mod astray;
mod branching;
mod checking;
mod comparing;
mod editing;
mod examples;
mod explaining;
mod expressions;
#[cfg(unix)]
mod external;
mod far_views;
mod fields;
mod filing;
mod game_keys;
mod hosting;
mod inspecting;
mod keyboard;
mod linking;
mod logs;
mod long_lists;
mod monkey;
mod not_finite;
mod pacing;
mod panicking;
mod pictures;
mod random_use;
mod reading;
mod recovering;
mod returning;
mod rows;
mod screens;
mod selecting;
mod sharing;
mod starting;
mod stepping;
mod stored;
mod tuning;
