//! Lists of numbers that take few bits for each row, and can still be read at any index.
//!
//! A run has several rows for each step. Most of their numbers rise steadily or take few values.

mod block;
mod numbers;
mod table;
#[cfg(test)]
mod tests;

pub use self::{
    block::BLOCK_ROWS,
    numbers::{Number, number},
    table::{PackedTable, Row},
};
