//! Why two runs cannot be compared as asked.

use super::wording;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CompareError {
    #[error("{run} has no distance channel; name one with --distance (channels that never fall: {})", wording::list(.rising))]
    NoDistance { run: String, rising: Vec<String> },
    #[error("{run} has no channel \"{channel}\" that can serve as distance (channels that never fall: {})", wording::list(.rising))]
    NotADistance { run: String, channel: String, rising: Vec<String> },
    #[error("{run} has no lap {lap} (its laps: {})", wording::list(.laps))]
    NoSuchLap { run: String, lap: i64, laps: Vec<i64> },
    #[error("{run} does not have two laps to compare")]
    OneLap { run: String },
    #[error("{run} covers no distance, so there is nothing to compare{}", .warnings.iter().map(|it| format!("; {it}")).collect::<String>())]
    NeverMoves {
        run: String,
        /// The warnings from reading the file, which may give the cause.
        warnings: Vec<String>,
    },
    #[error("{run} has no coordinates that change, so it cannot be aligned by position")]
    NoPositions { run: String },
    #[error(
        "one run has GPS and the other a game's coordinates, so they cannot be aligned by position"
    )]
    DifferentMaps,
    #[error("A runs from {a} and B from {b}, so they share no distance; try --origin start")]
    NothingInCommon { a: String, b: String },
    #[error("{distance} is outside the distance that both runs cover, {common}")]
    OutsideCommon { distance: String, common: String },
}
