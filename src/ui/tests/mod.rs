//! The whole window, driven by clicks and keys with no display.

mod window;

mod stepping;
