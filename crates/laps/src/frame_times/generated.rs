//! Leaves out the frames that a graphics driver generated. The game ran no step for those.

use std::collections::BTreeSet;

use tickscope_format::words::counted;

use super::columns::{Columns, NamedColumn};

const MAX_LISTED: usize = 4;
const GAME_TYPE: &str = "Application";
/// Values of `FrameType` that say nothing about a frame.
const NO_TYPE: [&str; 3] = ["", "NA", "NotSet"];
/// Names for the time of a frame's `Present` call.
const PRESENT_TIME_NAMES: &[&str] =
    &["timeinseconds", "timeinqpc", "timeinms", "timeindatetime", "qpctime"];

/// The rows of a swap chain that has generated frames.
pub struct MixedRows<'a> {
    all: &'a [usize],
    /// Those of the game's own frames, in order.
    pub own: Vec<usize>,
    pub warning: String,
}

impl<'a> MixedRows<'a> {
    /// `None` unless PresentMon's `FrameType` column shows both kinds of frame.
    pub fn find(columns: &Columns<'_>, all: &'a [usize]) -> Option<Self> {
        let types = columns.named(&["frametype"]).next()?;
        all.iter().find(|&&row| types.text(row) == GAME_TYPE)?;
        let (own, generated): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&row| {
            let kind = types.text(row);
            kind == GAME_TYPE || NO_TYPE.contains(&&*kind)
        });
        let kinds: BTreeSet<_> = generated.iter().map(|&row| types.text(row)).collect();
        let kinds = Vec::from_iter(kinds.into_iter().take(MAX_LISTED)).join(", ");
        let frames = counted(generated.len(), "generated frame");
        let warning = format!("left out {frames} ({kinds}), which the game did not draw");
        (!generated.is_empty()).then_some(Self { all, own, warning })
    }

    /// The length of each of the game's own frames.
    ///
    /// A generated frame either shares a `Present` call with a real one and repeats its length, or
    /// has a call of its own. Then its length is a part of the next real frame.
    pub fn own_lengths(&self, columns: &Columns<'_>, lengths: &NamedColumn<'_>) -> Vec<f64> {
        let call = columns.numeric(PRESENT_TIME_NAMES).unwrap_or(lengths);
        let (mut own_lengths, mut carried) = (Vec::new(), 0.0);
        for rows in self.all.chunk_by(|&a, &b| call.cell_id(a) == call.cell_id(b)) {
            let mut own = rows.to_vec();
            own.retain(|row| self.own.binary_search(row).is_ok());
            if own.is_empty() {
                // `max` turns an empty cell into 0.
                carried += lengths.values(&rows[..1])[0].max(0.0);
            }
            for length in lengths.values(&own) {
                own_lengths.push(length + std::mem::take(&mut carried));
            }
        }
        own_lengths
    }
}
