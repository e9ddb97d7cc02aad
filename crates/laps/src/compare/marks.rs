//! The distances at which a run is cut into sectors.

use std::ops::RangeInclusive;

use tickscope_engine::sim::Role;
use tickscope_run::telemetry::Telemetry;

use super::travel::Travel;

pub const DEFAULT_SECTORS: usize = 10;

/// The cuts between `count` equal parts of `range`.
pub fn equal_marks(range: &RangeInclusive<f64>, count: usize) -> Vec<f64> {
    let length = range.end() - range.start();
    (1..count).map(|part| range.start() + length * part as f64 / count as f64).collect()
}

/// The distances at which the checkpoint channel changes, before the run's last row.
pub fn checkpoints(telemetry: &Telemetry, travel: &Travel) -> Vec<f64> {
    let Some(channel) = telemetry.channel_with_role(Role::Checkpoint) else { return Vec::new() };
    let rows = travel.rows();
    (channel.values[rows.start..rows.end - 1].windows(2).zip(&travel.distance()[1..]))
        .filter(|(pair, _)| (pair[1] - pair[0]).abs() > 0.0)
        .map(|(_, &distance)| distance)
        .collect()
}
