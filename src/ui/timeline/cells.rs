//! The units that the lanes are drawn in. Zoomed out, each is about one pixel wide.

use std::ops::Range;

use egui::Rangef;
use tickscope_engine::MAX_SEATS;
use tickscope_format::exec::Exec;

pub const HELD_SAMPLES: usize = 8;

/// For a sample of a cell's steps, the actions that each seat holds.
pub type HeldSamples = [[u64; MAX_SEATS]; HELD_SAMPLES];

/// One step, or all the steps that share a column of pixels.
#[derive(Clone)]
pub struct Cell {
    pub first: Exec,
    pub last: Exec,
    pub first_step: u32,
    pub last_step: u32,
    pub xs: Rangef,
}

/// One frame, or all the frames that begin in a column of pixels.
#[derive(Clone)]
pub struct Column {
    pub frames: Range<usize>,
    pub xs: Rangef,
    /// The first execution after them.
    pub next_exec: Exec,
}

/// The numbers of a cell's first and last step, and how many a capture left out before each.
pub struct CellNumbers {
    pub first: u64,
    pub last: u64,
    pub gaps: [u64; 2],
}
