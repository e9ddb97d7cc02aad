//! Three ways in which real games lose their determinism. None of them tells the debugger.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use super::space::Random;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    #[default]
    None,
    /// Bodies draw their random numbers in the order of a `HashMap`.
    HashOrder,
    /// The gusts are numbered by a static, which no rewind puts back.
    HiddenState,
    /// The gusts are seeded from the time of day.
    WallClock,
}

static GUSTS_SO_FAR: AtomicU64 = AtomicU64::new(0);

impl Fault {
    /// The order in which the bodies take their turns, given the cell that each is in.
    pub fn turn_order(self, cells: &[usize]) -> Vec<usize> {
        if self != Self::HashOrder {
            return (0..cells.len()).collect();
        }
        let mut by_cell: HashMap<usize, Vec<usize>> = HashMap::new();
        for (body, &cell) in cells.iter().enumerate() {
            by_cell.entry(cell).or_default().push(body);
        }
        by_cell.into_values().flatten().collect()
    }

    /// What this step's gust of wind is made from.
    pub fn gust_seed(self, random: &mut Random) -> u64 {
        match self {
            Self::None | Self::HashOrder => random.next(),
            Self::HiddenState => GUSTS_SO_FAR.fetch_add(1, Ordering::Relaxed),
            Self::WallClock => {
                SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64
            }
        }
    }
}
