//! The whole window, driven by clicks and keys with no display.

mod window;

mod comparing;
mod editing;
mod examples;
mod filing;
mod monkey;
mod random_use;
mod stepping;
mod tuning;
