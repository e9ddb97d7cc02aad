//! Opens and replaces files, and says what went wrong with one.

pub mod atomic;
pub mod error;
pub mod links;
